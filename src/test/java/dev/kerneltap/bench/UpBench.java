package dev.kerneltap.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.kerneltap.testing.Kerneltap;
import dev.kerneltap.testing.Logs;
import dev.kerneltap.testing.SampleLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;

/** How long a user waits: for {@code up --once} on the sample, and for a new shape to reach its file. */
final class UpBench {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Setup setup;

    UpBench(Setup setup) {
        this.setup = setup;
    }

    void run() throws IOException, InterruptedException {
        Figures once = new Figures();
        for (int run = 0; run < setup.runs(); run++) {
            Timed up = Timed.run(
                    setup.scratch(),
                    Setup.LAUNCHER,
                    "up",
                    "--once",
                    "--log-file=" + Setup.ROOT.resolve(SampleLog.LOG),
                    "--trace-dir=" + Setup.ROOT.resolve(SampleLog.DEFINITIONS),
                    "--output-dir=" + setup.emptied("output"));
            assertThat(up.calls()).isEqualTo(SampleLog.CALLS);
            once.add(up.seconds());
        }
        System.out.printf("up --once on the sample: %s s%n", once);
        System.out.printf("a new shape, from the log to its file: %s s%n", newShapes());
    }

    private Figures newShapes() throws IOException, InterruptedException {
        Path log = Files.writeString(setup.emptied("logs").resolve("fi_1.log"), Logs.banner("2026-05-02 21:13:00"));
        Path output = setup.emptied("output").resolve("rmsnorm.jsonl");
        Path printed = setup.scratch().resolve("application");
        Process up = new ProcessBuilder(
                        Setup.LAUNCHER.toString(),
                        "up",
                        "--port=" + Kerneltap.freePort(),
                        "--log-file=" + log,
                        "--output-dir=" + output.getParent())
                .redirectErrorStream(true)
                .redirectOutput(printed.toFile())
                .start();
        try {
            await().atMost(PATIENCE).until(() -> Files.readString(printed).contains("Ctrl-C stops"));
            Figures delays = new Figures();
            for (int shape = 1; shape <= 3 * setup.runs(); shape++) {
                int lines = shape;
                Files.writeString(
                        log, Logs.rmsnorm("2026-05-02 21:13:00", shape, 64, "bfloat16"), StandardOpenOption.APPEND);
                long start = System.nanoTime();
                await().atMost(PATIENCE)
                        .pollInterval(Duration.ofMillis(20))
                        .until(() -> Files.exists(output)
                                && Files.readAllLines(output).size() == lines);
                delays.add(Timed.secondsSince(start));
            }
            return delays;
        } finally {
            up.destroy();
            up.waitFor();
        }
    }
}
