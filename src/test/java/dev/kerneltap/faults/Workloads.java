package dev.kerneltap.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.cli.ToolRun;
import dev.kerneltap.event.CountedWorkload;
import dev.kerneltap.event.EventDecoder;
import dev.kerneltap.streams.Cluster;
import dev.kerneltap.streams.TopicReader;
import dev.kerneltap.workload.WorkloadLine;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/**
 * The result of a capture.
 *
 * @param lines how often each line, uuid included, stands in each file
 * @param counts how many calls gave each workload
 */
record Workloads(Map<String, Long> lines, Map<String, Long> counts) {
    private static final Pattern UUID = Pattern.compile("\"uuid\": \"[0-9a-f-]{36}\"");

    /** What a capture must come to: the lines of {@code convert --dedupe}, and the repeats of {@code convert}. */
    static Workloads converted(Path logs, Path definitions, String... flags) throws IOException {
        Path out = Files.createTempDirectory("kerneltap-oracle");
        try {
            convert(logs, definitions, out.resolve("every"), Stream.of(flags));
            convert(logs, definitions, out.resolve("distinct"), Stream.concat(Stream.of(flags), Stream.of("--dedupe")));
            Map<String, Long> counts = new HashMap<>();
            eachLine(out.resolve("every"), line -> counts.merge(withoutUuid(line), 1L, Long::sum));
            return new Workloads(linesIn(out.resolve("distinct")), counts);
        } finally {
            PathUtils.deleteDirectory(out);
        }
    }

    /** What a capture holds now. */
    static Workloads captured(Cluster cluster, Path outputDir) throws IOException {
        return new Workloads(linesIn(outputDir), countsOn(cluster));
    }

    static List<CountedWorkload> on(Cluster cluster) {
        EventDecoder decoder = cluster.decoder();
        return TopicReader.latest(cluster, cluster.names().unique()).values().stream()
                .map(decoder::workload)
                .toList();
    }

    private static Map<String, Long> countsOn(Cluster cluster) {
        Map<String, Long> counts = new HashMap<>();
        for (CountedWorkload counted : on(cluster)) {
            WorkloadLine line = WorkloadLine.of(counted.workload());
            String text = line.fileStem() + ".jsonl: " + new String(line.bytes(), UTF_8).stripTrailing();
            counts.merge(withoutUuid(text), counted.count(), Long::sum);
        }
        return counts;
    }

    static Map<String, Long> linesIn(Path folder) throws IOException {
        Map<String, Long> lines = new HashMap<>();
        eachLine(folder, line -> lines.merge(line, 1L, Long::sum));
        return lines;
    }

    long calls() {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    /** How many calls went to the file {@code stem}. */
    long callsIn(String stem) {
        return counts.entrySet().stream()
                .filter(count -> count.getKey().startsWith(stem + ".jsonl: "))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    /** The first few ways in which this is not {@code expected}. */
    List<String> differencesFrom(Workloads expected) {
        List<String> found = new ArrayList<>();
        differences(lines, expected.lines).limit(3).forEach(line -> found.add("lines " + line));
        differences(counts, expected.counts).limit(3).forEach(count -> found.add("calls " + count));
        return found;
    }

    private static Stream<String> differences(Map<String, Long> found, Map<String, Long> expected) {
        Set<String> keys = new HashSet<>(found.keySet());
        keys.addAll(expected.keySet());
        return keys.stream()
                .filter(key -> !Objects.equals(found.get(key), expected.get(key)))
                .map(key -> found.get(key) + " instead of " + expected.get(key) + " for " + key);
    }

    private static void convert(Path logs, Path definitions, Path out, Stream<String> flags) {
        ToolRun run = ToolRun.of(Stream.concat(
                        Stream.of("convert", "--log-file", logs, "--trace-dir", definitions, "--output-dir", out),
                        flags)
                .toArray());
        assertThat(run.status()).as(run.err()).isZero();
    }

    private static void eachLine(Path folder, Consumer<String> action) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.jsonl")) {
            for (Path file : files) {
                try (Stream<String> lines = Files.lines(file)) {
                    lines.forEach(line -> action.accept(file.getFileName() + ": " + line));
                }
            }
        } catch (NoSuchFileException notThereNow) {
            // The comparison fails for the lines that are missing.
        }
    }

    private static String withoutUuid(String line) {
        return UUID.matcher(line).replaceFirst("");
    }
}
