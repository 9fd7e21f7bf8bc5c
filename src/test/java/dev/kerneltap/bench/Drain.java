package dev.kerneltap.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.kerneltap.embedded.EmbeddedBroker;
import dev.kerneltap.log.Prefixes;
import dev.kerneltap.streams.CaptureMetrics;
import dev.kerneltap.streams.CaptureTopology;
import dev.kerneltap.streams.Cluster;
import dev.kerneltap.streams.StreamsRunner;
import dev.kerneltap.streams.TopicNames;
import dev.kerneltap.streams.Topics;
import dev.kerneltap.testing.CallCounts;
import dev.kerneltap.workload.MatchSettings;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.streams.Topology;

/**
 * A broker in this process with a filled {@code logs} topic, for an application to drain. A drain is timed from when
 * the application has its partitions until it has committed their ends. Each starts with no state, and with no records
 * but its input.
 */
final class Drain implements AutoCloseable {
    enum Form {
        BARE,
        FLUENT_BIT
    }

    private static final int PARTITIONS = 6;
    private static final int LINES_IN_TURN = 30;
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final Setup setup;
    private final EmbeddedBroker broker;
    private final Cluster cluster;
    private final TopicNames names = TopicNames.DEFAULT;
    private final Admin admin;

    Drain(Setup setup) throws IOException, InterruptedException {
        this.setup = setup;
        broker = EmbeddedBroker.start(setup.emptied("data").resolve("broker"), EmbeddedBroker.LOOPBACK, 0);
        cluster = new Cluster(broker.bootstrapServer(), names, Map.of("topic.partitions", "" + PARTITIONS));
        Topics.ensure(cluster);
        admin = cluster.connect();
        // The embedded broker syncs every write, since it has no replica. A cluster's brokers do not.
        ConfigEntry neverSync = new ConfigEntry("log.flush.interval.messages", Long.toString(Long.MAX_VALUE));
        cluster.await(admin.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.BROKER, ""),
                        List.of(new AlterConfigOp(neverSync, AlterConfigOp.OpType.SET))))
                .all());
        command("definitions", "publish", setup.traces());
    }

    /** Runs a kerneltap command against the broker. */
    Timed command(Object... words) throws IOException, InterruptedException {
        List<Object> command =
                new ArrayList<>(List.of("env", "XDG_STATE_HOME=" + setup.emptied("home"), Setup.LAUNCHER));
        command.addAll(List.of(words));
        command.addAll(List.of("--bootstrap-server", broker.bootstrapServer()));
        return Timed.run(setup.scratch(), command.toArray());
    }

    /** Publishes the lines, one a record, once for each stream, with the streams taking turns. */
    void fill(List<String> lines, int streams, Form form) {
        try (KafkaProducer<byte[], byte[]> producer = new KafkaProducer<>(cluster.producer())) {
            long start = 0;
            for (int from = 0; from < lines.size(); from += LINES_IN_TURN) {
                long offset = start;
                for (int stream = 0; stream < streams; stream++) {
                    String path = "/var/log/flashinfer/sglang-" + stream + "/fi_7.log";
                    offset = start;
                    for (String line : lines.subList(from, Math.min(lines.size(), from + LINES_IN_TURN))) {
                        String value = form == Form.BARE ? line : fluentBit(path, offset, line);
                        var unused = producer.send(
                                new ProducerRecord<>(names.logs(), path.getBytes(UTF_8), value.getBytes(UTF_8)));
                        offset += line.length() + 1;
                    }
                }
                start = offset;
            }
        }
    }

    static String fluentBit(String path, long offset, String line) {
        return "{\"@timestamp\":1777669980.123456,\"path\":\"" + path + "\",\"offset\":" + offset + ",\"log\":\""
                + new String(JsonStringEncoder.getInstance().quoteAsString(line)) + "\"}";
    }

    /** The seconds that the topology takes in this process. It must give exactly these workloads. */
    double capture(CallCounts right) throws IOException {
        Topology topology = CaptureTopology.build(
                names,
                MatchSettings.defaults(),
                Prefixes.KNOWN,
                CaptureTopology.DEFAULT_CAP,
                cluster.encoder(),
                new CaptureMetrics(new PrometheusMeterRegistry(PrometheusConfig.DEFAULT)),
                System.err::println);
        return inProcess(topology, () -> awaitOutput(right));
    }

    /** The seconds that a topology takes which only reads, with the same settings. */
    double readOnly() throws IOException {
        Topology topology = new Topology()
                .addSource("read", new ByteArrayDeserializer(), new ByteArrayDeserializer(), names.logs())
                .addProcessor("ignore", ReadOnly::new, "read");
        return inProcess(topology, () -> {});
    }

    private double inProcess(Topology topology, Runnable check) throws IOException {
        try (StreamsRunner runner = StreamsRunner.start(topology, cluster, setup.emptied("state"))) {
            double seconds = time(runner::ready, runner::alive);
            runner.check();
            check.run();
            return seconds;
        } finally {
            forgetApplication();
        }
    }

    /** As {@link #capture}, but by a new {@code kerneltap run}, which has yet to load and compile its code. */
    double coldCapture(CallCounts right) throws IOException, InterruptedException {
        Path printed = setup.scratch().resolve("application");
        Process run = new ProcessBuilder(
                        Setup.LAUNCHER.toString(),
                        "run",
                        "--bootstrap-server=" + broker.bootstrapServer(),
                        "--state-dir=" + setup.emptied("state"))
                .redirectErrorStream(true)
                .redirectOutput(printed.toFile())
                .start();
        try {
            double seconds = time(() -> Files.readString(printed).contains("Ready"), run::isAlive);
            assertThat(run.isAlive()).as(Files.readString(printed)).isTrue();
            awaitOutput(right);
            return seconds;
        } finally {
            run.destroy();
            run.waitFor();
            forgetApplication();
        }
    }

    private double time(Callable<Boolean> ready, BooleanSupplier alive) {
        long records = records();
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10)).until(() -> !alive.getAsBoolean() || ready.call());
        long start = System.nanoTime();
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(50))
                .until(() -> !alive.getAsBoolean() || committed() == records);
        return Timed.secondsSince(start);
    }

    private void awaitOutput(CallCounts right) {
        await().atMost(PATIENCE)
                .pollInSameThread()
                .untilAsserted(() -> assertThat(CallCounts.published(cluster)).isEqualTo(right));
        assertThat(CallCounts.inEvents(cluster)).isEqualTo(right);
    }

    long records() {
        Map<TopicPartition, OffsetSpec> latest = IntStream.range(0, PARTITIONS)
                .mapToObj(partition -> new TopicPartition(names.logs(), partition))
                .collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.latest()));
        return cluster.await(admin.listOffsets(latest).all()).values().stream()
                .mapToLong(end -> end.offset())
                .sum();
    }

    private long committed() {
        return cluster
                .await(admin.listConsumerGroupOffsets(names.applicationId()).partitionsToOffsetAndMetadata())
                .entrySet()
                .stream()
                .filter(entry -> entry.getKey().topic().equals(names.logs()))
                .mapToLong(entry -> entry.getValue().offset())
                .sum();
    }

    private void forgetApplication() {
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .untilAsserted(() -> cluster.await(admin.deleteConsumerGroups(List.of(names.applicationId()))
                        .all()));
        Set<String> input = Set.of(names.logs(), names.definitions());
        Set<String> others = new HashSet<>(cluster.await(admin.listTopics().names()));
        others.removeAll(input);
        cluster.await(admin.deleteTopics(others).all());
        await().until(() -> cluster.await(admin.listTopics().names()).equals(input));
        Topics.ensure(cluster);
    }

    @Override
    public void close() {
        admin.close();
        broker.close();
    }
}
