package dev.kerneltap.testing;

import dev.kerneltap.embedded.EmbeddedBroker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.kafka.KafkaContainer;

/**
 * One real broker for all the tests of a JVM: a container where a Docker engine answers, and the embedded broker
 * elsewhere or with {@code -Dkerneltap.test.broker=embedded}. Tests keep apart by using {@link #uniqueName()} in the
 * names of their topics and groups.
 */
public final class TestBroker {
    private static final String IMAGE = "apache/kafka:4.1.0";

    private static String bootstrapServer;

    private TestBroker() {}

    /** The broker's address. The first call starts it, and it ends with the JVM. */
    public static synchronized String bootstrapServer() {
        if (bootstrapServer == null) {
            boolean container = !"embedded".equals(System.getProperty("kerneltap.test.broker"))
                    && DockerClientFactory.instance().isDockerAvailable();
            bootstrapServer = container ? startContainer() : startEmbedded();
        }
        return bootstrapServer;
    }

    public static String uniqueName() {
        return "test-" + UUID.randomUUID().toString().substring(0, 8);
    }

    /** A fresh, modifiable map of the settings that a client needs. */
    public static Map<String, Object> clientSettings() {
        return new HashMap<>(Map.of("bootstrap.servers", bootstrapServer()));
    }

    public static Admin admin() {
        return Admin.create(clientSettings());
    }

    public static KafkaProducer<byte[], byte[]> producer() {
        return new KafkaProducer<>(clientSettings(), new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** A consumer with no group that reads committed records from the start. */
    public static KafkaConsumer<byte[], byte[]> consumer() {
        Map<String, Object> settings = clientSettings();
        settings.put("isolation.level", "read_committed");
        settings.put("auto.offset.reset", "earliest");
        settings.put("fetch.max.wait.ms", 50);
        return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    private static String startContainer() {
        KafkaContainer container = new KafkaContainer(IMAGE)
                .withEnv("KAFKA_AUTO_CREATE_TOPICS_ENABLE", "false")
                .withEnv("KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS", "1000")
                .withEnv("KAFKA_TRANSACTION_STATE_LOG_NUM_PARTITIONS", "1")
                .withEnv("KAFKA_TRANSACTION_ABORT_TIMED_OUT_TRANSACTION_CLEANUP_INTERVAL_MS", "1000");
        container.start();
        return container.getBootstrapServers();
    }

    private static String startEmbedded() {
        try {
            Path folder = Files.createTempDirectory("kerneltap-broker");
            EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("broker"), EmbeddedBroker.LOOPBACK, 0);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                broker.close();
                FileUtils.deleteQuietly(folder.toFile());
            }));
            return broker.bootstrapServer();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
