package dev.kerneltap.embedded;

import static dev.kerneltap.embedded.EmbeddedBroker.LOOPBACK;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.kerneltap.failure.Failure;
import dev.kerneltap.testing.Kerneltap;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedBrokerIT {
    @TempDir
    Path scratch;

    @Test
    void formatsOverAnInterruptedFormatAndEndsAnOpenTransactionAfterARestart() throws Exception {
        Path folder = scratch.resolve("broker");
        Files.writeString(Files.createDirectory(scratch.resolve("broker.new")).resolve("meta.properties"), "cut");
        TopicPartition kept = new TopicPartition("kept", 0);
        KafkaProducer<String, String> producer;
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder, LOOPBACK, 0);
                Admin admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServer()))) {
            admin.createTopics(List.of(new NewTopic("kept", 1, (short) 1)))
                    .all()
                    .get();
            producer = new KafkaProducer<>(
                    Map.of(
                            "bootstrap.servers",
                            broker.bootstrapServer(),
                            "transactional.id",
                            "dies",
                            "transaction.timeout.ms",
                            2_000),
                    new StringSerializer(),
                    new StringSerializer());
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("kept", "never committed")).get();
        }
        producer.close(Duration.ZERO);

        try (EmbeddedBroker broker = EmbeddedBroker.start(folder, LOOPBACK, 0);
                Admin admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServer()))) {
            ListOffsetsOptions stable = new ListOffsetsOptions(IsolationLevel.READ_COMMITTED);
            // The record and its abort marker.
            await().atMost(Kerneltap.PATIENCE)
                    .until(() -> admin.listOffsets(Map.of(kept, OffsetSpec.latest()), stable)
                                    .partitionResult(kept)
                                    .get()
                                    .offset()
                            == 2);
        }
    }

    @Test
    void namesAPortThatIsInUse() throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> EmbeddedBroker.start(scratch.resolve("broker"), LOOPBACK, taken.getLocalPort()))
                    .isInstanceOf(Failure.class)
                    .hasMessage("port %d on 127.0.0.1 is in use; choose another with --port", taken.getLocalPort());
        }
    }
}
