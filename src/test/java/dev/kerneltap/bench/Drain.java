package dev.kerneltap.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.kerneltap.embedded.EmbeddedBroker;
import dev.kerneltap.streams.Cluster;
import dev.kerneltap.streams.TopicNames;
import dev.kerneltap.streams.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * A broker in this process with a filled {@code logs} topic, which an application in another process drains. A drain is
 * timed from when the application has its partitions until it has committed their ends. Each starts from nothing: a
 * cold JVM, no state, and no topics but its input.
 */
final class Drain implements AutoCloseable {
    enum Form {
        BARE,
        FLUENT_BIT
    }

    private static final int PARTITIONS = 6;
    private static final int LINES_IN_TURN = 30;
    private static final Duration PATIENCE = Duration.ofMinutes(20);

    private final Setup setup;
    private final EmbeddedBroker broker;
    private final Cluster cluster;
    private final TopicNames names = TopicNames.DEFAULT;
    private final Admin admin;

    Drain(Setup setup) throws IOException, InterruptedException {
        this.setup = setup;
        broker = EmbeddedBroker.start(
                Files.createTempDirectory(setup.scratch(), "data").resolve("broker"), EmbeddedBroker.LOOPBACK, 0);
        cluster = new Cluster(broker.bootstrapServer(), names, Map.of("topic.partitions", "" + PARTITIONS));
        Topics.ensure(cluster);
        admin = cluster.connect();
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

    /** The seconds that {@code kerneltap run} takes. Its ledger must then account for exactly these calls. */
    double capture(long calls, long matched) throws IOException, InterruptedException {
        List<String> run = List.of(
                Setup.LAUNCHER.toString(),
                "run",
                "--bootstrap-server=" + broker.bootstrapServer(),
                "--state-dir=" + setup.emptied("state"));
        return drain(
                run,
                () -> await().atMost(Duration.ofMinutes(2)).pollInSameThread().untilAsserted(() -> {
                    Timed report = command("report", "--json");
                    assertThat(report.number("\"calls\": ?(\\d+)")).isEqualTo(calls);
                    assertThat(report.number("\"matched\": ?(\\d+)")).isEqualTo(matched);
                }));
    }

    /** The seconds that a topology takes which only reads, with the same settings. */
    double readOnly() throws IOException, InterruptedException {
        List<String> run = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                ReadOnly.class.getName(),
                broker.bootstrapServer(),
                setup.emptied("state").toString());
        return drain(run, () -> {});
    }

    private double drain(List<String> command, Runnable check) throws IOException, InterruptedException {
        Topics.ensure(cluster);
        long records = records();
        Path printed = setup.scratch().resolve("application");
        Process application = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(printed.toFile())
                .start();
        try {
            await().atMost(PATIENCE)
                    .pollInterval(Duration.ofMillis(10))
                    .until(() ->
                            !application.isAlive() || Files.readString(printed).contains("Ready"));
            long start = System.nanoTime();
            await().atMost(PATIENCE)
                    .pollInterval(Duration.ofMillis(50))
                    .until(() -> !application.isAlive() || committed() == records);
            double seconds = Timed.secondsSince(start);
            assertThat(application.isAlive()).as(Files.readString(printed)).isTrue();
            check.run();
            return seconds;
        } finally {
            application.destroy();
            application.waitFor();
            forgetApplication();
        }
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
    }

    @Override
    public void close() {
        admin.close();
        broker.close();
    }
}
