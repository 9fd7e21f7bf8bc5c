package dev.kerneltap.connect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.workload.Workload;
import dev.kerneltap.workload.WorkloadLine;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that are too large to replace at every change. A line here has about 170 bytes. */
class LargeFilesTest extends SinkFixture {
    private int next;

    @Test
    void aFileThatGrowsSteadilyIsWrittenFewerThanTwentyTimesOverAndIsCompleteOnceItPauses() {
        long written = 0;
        for (int batch = 0; batch < 200; batch++) {
            long before = size();
            grow(50, batch % 7 == 0 ? 0 : 200);
            // Pauses, in which the sink may spend what it has saved.
            deliverAfter(batch % 7 == 0 ? 1_200 : 0);
            written += size() == before ? 0 : size();
        }
        long journal = size();
        assertThat(written + journal).isLessThan(20 * size());

        deliverAfter(5 * 60_000);
        assertThat(out.resolve("a.jsonl")).hasContent(all());
    }

    @Test
    void aChangeWaitsForAPauseAndOnceTheBudgetIsSpentForAMinuteAMebibyte() throws IOException {
        grow(6_000, 200);
        grow(1, 200);
        assertThat(linesInFile()).isEqualTo(6_000);
        assertThat(SinkState.read(out).offsets()).containsEntry(0, 6_000L);
        assertThat(task.preCommit(Map.of(PARTITION, new OffsetAndMetadata(6_001))))
                .containsEntry(PARTITION, new OffsetAndMetadata(6_001));
        deliver();
        assertThat(linesInFile()).isEqualTo(6_001);

        for (int i = 0; i < 20; i++) {
            grow(1, 200);
            deliver();
        }
        assertThat(linesInFile()).isLessThan(next);
        deliverAfter((60_000 * size()) >> 20);
        assertThat(linesInFile()).isEqualTo(next);
    }

    @Test
    void aRequestOrAStopMergesAtOnce() throws IOException {
        grow(6_000, 200);
        grow(1, 200);
        SinkState.requestMerge(out);
        deliverAfter(200);
        assertThat(linesInFile()).isEqualTo(6_001);

        grow(1, 200);
        task.close(List.of(PARTITION));
        assertThat(out.resolve("a.jsonl")).hasContent(all());
        assertThat(SinkState.read(out).offsets()).containsEntry(0, 6_002L);
    }

    /** Lines of very different lengths, with repeats, tombstones, kills, and damage to the files and the journals. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void whateverHappensTheFilesEndAsTheTopicSays(long seed) throws IOException {
        Random random = new Random(seed);
        Set<Workload> current = new HashSet<>();
        for (int step = 0; step < 80; step++) {
            for (int i = step == 0 ? 1_500 : random.nextInt(30); i > 0; i--) {
                int size = random.nextInt(1_500);
                String axis = "x".repeat(size % 50 == 0 ? 6_000 : size % 200 + 1);
                Workload workload = new Workload(
                        true, size % 3 == 0 ? "b" : "a", List.of(new Workload.Axis(axis, size)), List.of());
                boolean stays = random.nextInt(4) > 0;
                add(WorkloadLine.of(workload).key(), stays ? value(workload) : null);
                if (stays) {
                    current.add(workload);
                } else {
                    current.remove(workload);
                }
            }
            switch (random.nextInt(25)) {
                case 0, 1, 2 -> restart();
                case 3 -> Files.deleteIfExists(out.resolve("a.jsonl"));
                case 4, 5 ->
                    FileUtils.deleteDirectory(out.resolve(".kerneltap/journal").toFile());
                case 6 -> task.preCommit(Map.of());
                default -> {}
            }
            deliverAfter(random.nextInt(500));
        }
        for (int i = 0; i < 3; i++) {
            deliverAfter(60_000);
        }

        for (String stem : List.of("a", "b")) {
            assertThat(Files.readString(out.resolve(stem + ".jsonl")))
                    .isEqualTo(lines(current.stream()
                            .filter(workload -> workload.name().equals(stem))
                            .toArray(Workload[]::new)));
        }
        assertThat(SinkState.read(out).lines()).isEqualTo(current.size());
        assertThat(SinkState.read(out).offsets()).containsEntry(0, (long) topic.size());
    }

    private void grow(int lines, long afterMillis) {
        for (int i = 0; i < lines; i++) {
            Workload workload = workload("a", next++);
            add(WorkloadLine.of(workload).key(), value(workload));
        }
        deliverAfter(afterMillis);
    }

    private String all() {
        return lines(
                IntStream.range(0, next).mapToObj(size -> workload("a", size)).toArray(Workload[]::new));
    }

    private long size() {
        return out.resolve("a.jsonl").toFile().length();
    }

    private int linesInFile() throws IOException {
        return Files.readAllLines(out.resolve("a.jsonl")).size();
    }
}
