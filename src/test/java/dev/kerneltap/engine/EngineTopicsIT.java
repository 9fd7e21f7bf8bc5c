package dev.kerneltap.engine;

import static dev.kerneltap.engine.ServerLines.everyForm;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.kerneltap.cli.ToolRun;
import dev.kerneltap.event.EventTopic;
import dev.kerneltap.log.Chunk;
import dev.kerneltap.log.Prefixes;
import dev.kerneltap.streams.CaptureMetrics;
import dev.kerneltap.streams.CaptureTopology;
import dev.kerneltap.streams.Cluster;
import dev.kerneltap.streams.StreamsRunner;
import dev.kerneltap.streams.TopicNames;
import dev.kerneltap.streams.Topics;
import dev.kerneltap.testing.Kerneltap;
import dev.kerneltap.testing.Logs;
import dev.kerneltap.testing.TestBroker;
import dev.kerneltap.workload.MatchSettings;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EngineTopicsIT {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String CALL = Logs.rmsnorm("2026-05-02 21:13:00", 8, 4096, "bfloat16");
    private static final String FIRST_PART = CALL + everyForm();
    private static final String LOG = FIRST_PART + CALL + everyForm();
    private static final List<String> KEYS = List.of("closed-early", "closed-late", "envelopes");

    private final TopicNames names = new TopicNames(TestBroker.uniqueName() + ".");
    private final Cluster cluster = new Cluster(TestBroker.bootstrapServer(), names, Map.of("topic.partitions", "1"));
    private final List<String> warnings = new CopyOnWriteArrayList<>();

    @TempDir
    Path folder;

    /**
     * The first part ends in a step that only the end of input completes. The second instance has no local state, and
     * is sent the whole log, so it must know from the changelog what was emitted, and how to number SGLang's steps.
     * The log that is closed before that step is stored as deliveries, which it must read again without emitting.
     */
    @Test
    void oneLogFeedsCallsStepsAndWindowsOnceEachAcrossARestartAndAResend() throws IOException {
        Topics.ensure(cluster);
        capture(FIRST_PART, FIRST_PART.substring(0, FIRST_PART.lastIndexOf("total_requests_num")), "first");
        assertThat(warnings).hasSize(KEYS.size()).allMatch(warning -> warning.contains("skipped a scheduler step"));
        capture(LOG, LOG, "second");

        List<JsonNode> steps = fromFile(LOG, "steps", "--log-file", "--output-file", "steps");
        List<JsonNode> windows = fromFile(LOG, "spec-decode", "--engine-log", "--output", "records");
        assertThat(steps).hasSize(12);
        assertThat(windows).hasSize(6);
        for (String key : KEYS) {
            assertThat(events(EventTopic.STEPS, key)).isEqualTo(steps);
            assertThat(events(EventTopic.SPEC_DECODE, key)).isEqualTo(windows);
            assertThat(events(EventTopic.RAW, key)).hasSize(2);
            assertThat(events(EventTopic.REJECTED, key)).isEmpty();
        }
    }

    /** Sends {@code log} in both forms, and {@code start} under a third key, and runs an instance until all is read. */
    private void capture(String log, String start, String stateFolder) throws IOException {
        try (KafkaProducer<byte[], byte[]> producer = TestBroker.producer()) {
            assertThat(Stream.of(chunks("closed-early", start), chunks("closed-late", log), envelopes(log))
                            .flatMap(List::stream)
                            .map(producer::send)
                            .toList())
                    .allSatisfy(sent -> assertThat(sent).succeedsWithin(Kerneltap.PATIENCE));
        }
        int steps =
                fromFile(log, "steps", "--log-file", "--output-file", "steps").size();
        try (StreamsRunner runner = StreamsRunner.start(
                CaptureTopology.build(
                        names,
                        MatchSettings.defaults(),
                        Prefixes.KNOWN,
                        CaptureTopology.DEFAULT_CAP,
                        cluster.encoder(),
                        new CaptureMetrics(new SimpleMeterRegistry()),
                        warnings::add),
                cluster,
                folder.resolve(stateFolder))) {
            // The envelopes have no closing record, so their last step comes last, once they have fallen silent.
            await().atMost(Kerneltap.PATIENCE)
                    .failFast(runner::check)
                    .until(() -> events(EventTopic.STEPS, "envelopes").size() >= steps);
        }
    }

    /** As {@code ship --once} sends it, but cut every few bytes. */
    private List<ProducerRecord<byte[], byte[]>> chunks(String key, String log) {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (int at = 0; at < log.length(); at += 37) {
            ProducerRecord<byte[], byte[]> chunk = record(key, log.substring(at, Math.min(at + 37, log.length())));
            chunk.headers().add(Chunk.OFFSET, Integer.toString(at).getBytes(UTF_8));
            records.add(chunk);
        }
        records.get(records.size() - 1).headers().add(Chunk.END, "1".getBytes(UTF_8));
        return records;
    }

    /** As Fluent Bit sends it. */
    private List<ProducerRecord<byte[], byte[]>> envelopes(String log) {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        int offset = 0;
        for (String line : log.lines().toList()) {
            ObjectNode envelope = JSON.createObjectNode().put("path", "/server.log");
            records.add(record(
                    "envelopes", envelope.put("offset", offset).put("log", line).toString()));
            offset += line.length() + 1;
        }
        return records;
    }

    private ProducerRecord<byte[], byte[]> record(String key, String value) {
        return new ProducerRecord<>(names.logs(), key.getBytes(UTF_8), value.getBytes(UTF_8));
    }

    private List<JsonNode> fromFile(String log, String command, String logFlag, String outputFlag, String field)
            throws IOException {
        Path output = folder.resolve("out.json");
        ToolRun run = ToolRun.of(command, logFlag, Files.writeString(folder.resolve("log"), log), outputFlag, output);
        assertThat(run.status()).as(run::err).isZero();
        return JSON.readTree(output.toFile())
                .path(field)
                .valueStream()
                .map(EngineTopicsIT::figures)
                .toList();
    }

    private List<JsonNode> events(EventTopic topic, String key) throws IOException {
        ToolRun run = ToolRun.of(
                "tail",
                topic.suffix(),
                "--bootstrap-server",
                cluster.bootstrapServers(),
                "--topic-prefix",
                names.prefix());
        assertThat(run.status()).as(run::err).isZero();
        return JSON.readerFor(JsonNode.class).<JsonNode>readValues(run.out()).readAll().stream()
                .filter(event -> event.path("key").asText().equals(key))
                .map(event -> figures(event.path("value")))
                .toList();
    }

    /** Events also say where they are from, and have a null or false where a file may leave a field out. */
    private static JsonNode figures(JsonNode record) {
        return ((ObjectNode) record)
                .remove(List.of("log", "path", "process", "line"))
                .removeIf(value -> value.isNull() || (value.isBoolean() && !value.booleanValue()));
    }
}
