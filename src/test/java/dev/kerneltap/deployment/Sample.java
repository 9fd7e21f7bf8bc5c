package dev.kerneltap.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kerneltap.testing.Kerneltap;
import dev.kerneltap.testing.SampleLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The sample log, and what {@code convert} makes of it, which is what every route through Kafka must deliver. */
final class Sample {
    static final Path LOG = SampleLog.LOG.toAbsolutePath();
    static final Path DEFINITIONS = SampleLog.DEFINITIONS.toAbsolutePath();
    static final int CALLS = SampleLog.CALLS;
    static final int MATCHED_CALLS = 258;

    private static final ObjectMapper JSON = new ObjectMapper();

    private final Map<String, List<String>> files;

    Sample(Path scratch) throws IOException {
        Path converted = scratch.resolve("converted");
        Kerneltap.run(
                scratch,
                "convert",
                "--dedupe",
                "--log-file",
                LOG,
                "--trace-dir",
                DEFINITIONS,
                "--output-dir",
                converted);
        files = read(converted);
        assertThat(files).isNotEmpty();
    }

    /** Publishes the definitions, and then the log. */
    static void ship(Path scratch, List<?> cluster) {
        Kerneltap.run(scratch, "ship", cluster, "--once", "--log-file", LOG, "--trace-dir", DEFINITIONS);
    }

    /** Each distinct workload's line, by its uuid. */
    Map<String, JsonNode> workloads() {
        Map<String, JsonNode> lines = new TreeMap<>();
        files.values().stream()
                .flatMap(List::stream)
                .map(Sample::json)
                .forEach(line -> lines.put(line.at("/workload/uuid").asText(), line));
        return lines;
    }

    /** Waits until {@code folder} has the same files with the same lines. */
    void awaitIn(Path folder) {
        await().atMost(Kerneltap.PATIENCE)
                .ignoreExceptionsInstanceOf(IOException.class)
                .untilAsserted(() -> assertThat(read(folder)).isEqualTo(files));
    }

    static JsonNode json(String text) {
        try {
            return JSON.readTree(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Map<String, List<String>> read(Path folder) throws IOException {
        Map<String, List<String>> files = new TreeMap<>();
        try (Stream<Path> entries = Files.list(folder)) {
            for (Path file :
                    entries.filter(entry -> entry.toString().endsWith(".jsonl")).toList()) {
                List<String> lines = new ArrayList<>(Files.readAllLines(file));
                lines.sort(null);
                files.put(file.getFileName().toString(), lines);
            }
        }
        return files;
    }
}
