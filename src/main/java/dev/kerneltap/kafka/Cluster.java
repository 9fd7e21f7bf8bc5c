package dev.kerneltap.kafka;

import dev.kerneltap.event.EventDecoder;
import dev.kerneltap.event.EventEncoder;
import dev.kerneltap.failure.Failure;
import dev.kerneltap.registry.SchemaRegistry;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Where a capture lives and how to reach it. Every Kafka client takes its settings from here, in three layers:
 * kerneltap's defaults, then the user's settings, then the few that its guarantees rest on.
 */
public final class Cluster {
    /** The largest record that kerneltap's producers send and the topics that it creates accept. */
    public static final int MAX_RECORD_BYTES = 8 << 20;

    private static final int FIRST_CONTACT_MILLIS = 6_000;
    private static final int PATIENT_CONTACT_MILLIS = 25_000;
    private static final int DEFAULT_PARTITIONS = 6;
    static final String PARTITIONS = "topic.partitions";
    static final String REPLICATION = "replication.factor";

    /** Settings that a shared client.properties often has, and that each of our clients must choose for itself. */
    private static final Set<String> PER_CLIENT = Set.of(
            "bootstrap.servers",
            "group.id",
            "transactional.id",
            "key.serializer",
            "value.serializer",
            "key.deserializer",
            "value.deserializer");

    private final String bootstrapServers;
    private final TopicNames names;
    private final Map<String, String> kafka = new TreeMap<>();
    private final Map<String, String> registry = new TreeMap<>();
    private final int partitions;
    private final int replication;

    private volatile Consumer<String> warnings = LoggerFactory.getLogger(Cluster.class)::warn;
    private volatile int contactMillis = FIRST_CONTACT_MILLIS;
    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    /** {@code settings} are Kafka's and the schema registry client's, under their own names. */
    public Cluster(String bootstrapServers, TopicNames names, Map<String, String> settings) {

        this.bootstrapServers = bootstrapServers;
        this.names = names;
        settings.forEach((key, value) -> (SchemaRegistry.isSetting(key) ? registry : kafka).put(key, value));
        registry.putAll(SchemaRegistry.inherited(settings));
        partitions = count(PARTITIONS, DEFAULT_PARTITIONS);
        replication = count(REPLICATION, -1);
        kafka.remove(PARTITIONS);
        kafka.keySet().removeAll(PER_CLIENT);
    }

    /** Has this cluster tell {@code warnings}, and not the log, of each setting that cannot be followed. */
    public Cluster reportingTo(Consumer<String> warnings) {
        this.warnings = warnings;
        return this;
    }

    /** For a service, which nobody waits on: it often starts on a busy node, or while one of the brokers is down. */
    public Cluster patiently() {
        contactMillis = PATIENT_CONTACT_MILLIS;
        return this;
    }

    void warn(String warning) {
        if (warned.add(warning)) {
            warnings.accept(warning);
        }
    }

    public String bootstrapServers() {
        return bootstrapServers;
    }

    public TopicNames names() {
        return names;
    }

    /** Kafka's settings as the user gave them. They may hold secrets. */
    public Map<String, String> kafkaSettings() {
        return Collections.unmodifiableMap(kafka);
    }

    /** The schema registry client's settings as the user gave them. They may hold secrets. */
    public Map<String, String> registrySettings() {
        return Collections.unmodifiableMap(registry);
    }

    /** The partitions of a topic that kerneltap creates, or -1 for the broker's default. */
    int partitions() {
        return partitions;
    }

    /** The replicas of a topic that kerneltap creates, or -1 for the broker's default. */
    short replication() {
        return (short) replication;
    }

    public Map<String, Object> admin() {
        return client("admin.", Map.of());
    }

    /** For a consumer of bytes that assigns its own partitions and sees only committed records. */
    public Map<String, Object> consumer() {
        Map<String, Object> config = client("consumer.", Map.of(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 2_000));
        config.remove(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
        config.put(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
        config.put(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
        config.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        return config;
    }

    /** For an idempotent producer of bytes. */
    public Map<String, Object> producer() {
        Map<String, Object> config = client("producer.", producerDefaults());
        config.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        config.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        config.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
        config.put(ProducerConfig.ACKS_CONFIG, "all");
        return config;
    }

    public static Map<String, Object> producerDefaults() {
        return Map.of(
                ProducerConfig.COMPRESSION_TYPE_CONFIG,
                "zstd",
                // Each batch clears tables that are twelve times as large at the usual level, for no less disk.
                ProducerConfig.COMPRESSION_ZSTD_LEVEL_CONFIG,
                1,
                ProducerConfig.BATCH_SIZE_CONFIG,
                256 << 10,
                ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
                MAX_RECORD_BYTES);
    }

    /** A client of the capture's schema registry, or null if it has none. */
    public @Nullable SchemaRegistry registry() {
        SchemaRegistry client = SchemaRegistry.from(registry);
        if (client != null) {
            client.warnings().forEach(this::warn);
        }
        return client;
    }

    /** An encoder for this capture's topics. With a registry, this is when schemas are registered. */
    public EventEncoder encoder() {
        SchemaRegistry client = registry();
        return client == null ? EventEncoder.singleObject() : EventEncoder.registered(client, names.prefix());
    }

    public EventDecoder decoder() {
        return new EventDecoder(registry());
    }

    /** An admin client that a broker has just answered. Kafka's clients would otherwise retry for minutes in silence. */
    public Admin connect() {
        Admin admin;
        try {
            admin = Admin.create(withoutJmx(admin()));
        } catch (KafkaException e) {
            throw explain(e);
        }
        try {
            await(admin.describeCluster(new DescribeClusterOptions().timeoutMs(contactMillis))
                    .nodes());
            return admin;
        } catch (Failure failure) {
            admin.close(Duration.ZERO);
            throw failure;
        }
    }

    /** Nobody watches a client that lives for a moment, and registering its metrics is much of what it costs. */
    static Map<String, Object> withoutJmx(Map<String, Object> config) {
        config.putIfAbsent(CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG, "");
        return config;
    }

    /** The result of a request to this cluster, or the {@link Failure} that explains why there is none. */
    public <T> T await(Future<T> request) {
        try {
            return request.get();
        } catch (ExecutionException e) {
            throw explain(Objects.requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.of("interrupted while waiting for " + bootstrapServers, e);
        }
    }

    /** One sentence for what a Kafka client threw, with {@code thrown} as its cause where retrying makes sense. */
    public Failure explain(Throwable thrown) {
        return new KafkaFailures(bootstrapServers, kafka.getOrDefault("security.protocol", "PLAINTEXT"))
                .explain(thrown);
    }

    /** A setting that starts with {@code scope} applies to that kind of client alone, and wins over a plain one. */
    private Map<String, Object> client(String scope, Map<String, Object> defaults) {
        Map<String, Object> config = new HashMap<>(defaults);
        config.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, false);
        config.putAll(kafka);
        kafka.forEach((key, value) -> {
            if (key.startsWith(scope) && !PER_CLIENT.contains(key.substring(scope.length()))) {
                config.put(key.substring(scope.length()), value);
            }
        });
        config.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers);
        return config;
    }

    private int count(String key, int fallback) {
        String value = kafka.get(key);
        if (value == null) {
            return fallback;
        }
        if (!value.matches("-1|[1-9][0-9]{0,3}")) {
            throw Failure.usage(
                    key + " is '" + value + "'; give a number from 1 to 9999, or -1 for the broker's default");
        }
        return Integer.parseInt(value);
    }
}
