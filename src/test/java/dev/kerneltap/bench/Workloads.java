package dev.kerneltap.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kerneltap.avro.CallEvent;
import dev.kerneltap.event.CountedWorkload;
import dev.kerneltap.event.EventDecoder;
import dev.kerneltap.event.EventTopic;
import dev.kerneltap.streams.Cluster;
import dev.kerneltap.streams.TopicReader;
import dev.kerneltap.workload.WorkloadLine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a run wrote: how many calls gave each line, uuid aside. */
record Workloads(Map<String, Long> counts) {
    private static final Pattern UUID = Pattern.compile("\"uuid\": \"[^\"]*\"");

    static Workloads inFolder(Path folder) throws IOException {
        Map<String, Long> counts = new HashMap<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".jsonl")).toList()) {
                try (Stream<String> lines = Files.lines(file)) {
                    lines.forEach(line -> counts.merge(withoutUuid(line), 1L, Long::sum));
                }
            }
        }
        return new Workloads(counts);
    }

    /** As the topic that the sink reads has them. */
    static Workloads published(Cluster cluster) {
        Map<String, Long> counts = new HashMap<>();
        unique(cluster).forEach(counted -> counts.put(text(WorkloadLine.of(counted.workload())), counted.count()));
        return new Workloads(counts);
    }

    /** As the events for single calls have them. An event whose workload is not published counts under its uuid. */
    static Workloads inEvents(Cluster cluster) {
        Map<String, String> lines = new HashMap<>();
        for (CountedWorkload counted : unique(cluster)) {
            WorkloadLine line = WorkloadLine.of(counted.workload());
            lines.put(line.uuid(), text(line));
        }
        Map<String, Long> counts = new HashMap<>();
        EventDecoder decoder = cluster.decoder();
        for (EventTopic topic : List.of(EventTopic.MATCHED, EventTopic.RAW)) {
            try (TopicReader reader = new TopicReader(cluster, cluster.names().of(topic))) {
                while (!reader.caughtUp()) {
                    for (var record : reader.poll()) {
                        String uuid = ((CallEvent) decoder.decode(topic, record.value())).getUuid();
                        counts.merge(lines.getOrDefault(uuid, uuid), 1L, Long::sum);
                    }
                }
            }
        }
        return new Workloads(counts);
    }

    long calls() {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    Workloads times(int factor) {
        Map<String, Long> scaled = new HashMap<>(counts);
        scaled.replaceAll((line, count) -> factor * count);
        return new Workloads(scaled);
    }

    @Override
    public String toString() {
        return "%,d calls of %,d workloads".formatted(calls(), counts.size());
    }

    private static List<CountedWorkload> unique(Cluster cluster) {
        return TopicReader.latest(cluster, cluster.names().of(EventTopic.UNIQUE)).values().stream()
                .map(cluster.decoder()::workload)
                .toList();
    }

    private static String text(WorkloadLine line) {
        return withoutUuid(new String(line.bytes(), UTF_8).strip());
    }

    private static String withoutUuid(String line) {
        return UUID.matcher(line).replaceFirst("");
    }
}
