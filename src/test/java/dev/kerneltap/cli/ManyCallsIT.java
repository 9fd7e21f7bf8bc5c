package dev.kerneltap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.testing.Kerneltap;
import dev.kerneltap.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A fifth of 300,000 distinct calls fit in a quarter of 256 MiB. No process has so many that they are rounded. */
class ManyCallsIT {
    private static final int PROCESSES = 6;
    private static final int EACH = 10_000;
    private static final String HEAP = "-Xmx64m";

    @TempDir
    static Path scratch;

    @BeforeAll
    static void write() throws IOException {
        Files.writeString(
                Files.createDirectory(scratch.resolve("traces")).resolve("norm.json"),
                Logs.definition("norm", 64, "bfloat16"));
        Path logs = Files.createDirectory(scratch.resolve("logs"));
        for (int process = 0; process < PROCESSES; process++) {
            Files.write(
                    logs.resolve("fi_" + process + ".log"),
                    IntStream.rangeClosed(process * EACH + 1, (process + 1) * EACH)
                            .mapToObj(batch -> Logs.rmsnorm("2026-05-02 21:13:00", batch, 64, "bfloat16"))
                            .toList());
        }
    }

    @Test
    void profileHasAnExactRowForEach() {
        assertThat(run(HEAP, 0, "profile", "--format", "jsonl").out().lines())
                .hasSize(PROCESSES * EACH)
                .allMatch(row -> row.contains("\"calls\": 1,") && row.contains("\"estimated\": false"))
                .anyMatch(row -> row.contains("\"batch_size\": " + PROCESSES * EACH));
    }

    @Test
    void reportCountsThemAllAndWritesItsPage() {
        assertThat(run(HEAP, 0, "report", "--json", "--html", "page.html").out())
                .contains("\"workloads\": " + PROCESSES * EACH);
        assertThat(scratch.resolve("page.html")).content().contains("1 to 500 of 60,000");
    }

    @Test
    void exportChoosesThousandsOfThem() throws IOException {
        run(HEAP, 0, "export", "--max-workloads", 2000, "--output-dir", "dataset");

        assertThat(Files.readAllLines(scratch.resolve("dataset/workloads/rmsnorm/norm.jsonl")))
                .hasSize(2000);
    }

    @Test
    void tooSmallAHeapGivesOneSentenceWithTheRemedy() {
        assertThat(run("-Xmx12m", 1, "report").err())
                .matches("error: out of memory, with a heap of 1. MiB; .* KERNELTAP_JAVA_OPTS=-Xmx32m\n");
    }

    private static Kerneltap run(String heap, int status, String command, Object... flags) {
        try (Kerneltap run = Kerneltap.start(
                scratch,
                List.of(heap, "-Xmn4m"),
                command,
                List.of("--log-file", "logs", "--trace-dir", "traces"),
                List.of(flags))) {
            assertThat(run.awaitExit()).as(run::err).isEqualTo(status);
            return run;
        }
    }
}
