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
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** How long a user waits: for {@code up --once} on the sample, and for a new shape to reach its file. What waiting costs. */
final class UpBench {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String TIME = "2026-05-02 21:13:00";
    private static final int QUIET_LOGS = 2_000;

    /** An idle process runs its loops seldom, so the JVM goes on compiling them for minutes. */
    private static final Duration WARM_UP = Duration.ofMinutes(3);

    private static final Duration SPAN = Duration.ofSeconds(30);

    /** Long enough for the capture to doze again. */
    private static final Duration REST = Duration.ofSeconds(4);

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
        follow(0);
    }

    /** What following many logs costs while none grows, and how soon one that does is noticed. */
    void idle() throws IOException, InterruptedException {
        follow(QUIET_LOGS);
    }

    private void follow(int quietLogs) throws IOException, InterruptedException {
        Path logs = setup.emptied("logs");
        List<Path> files = new ArrayList<>();
        for (int rank = 0; rank < Math.max(1, quietLogs); rank++) {
            Path server = Files.createDirectories(logs.resolve("server-" + rank / 8));
            files.add(Files.writeString(server.resolve("fi_" + rank + ".log"), Logs.banner(TIME) + call(1)));
        }
        Path output = setup.emptied("output").resolve("rmsnorm.jsonl");
        Path printed = setup.scratch().resolve("application");
        Process up = new ProcessBuilder(
                        Setup.LAUNCHER.toString(),
                        "up",
                        "--port=" + Kerneltap.freePort(),
                        "--log-file=" + logs,
                        "--output-dir=" + output.getParent())
                .redirectErrorStream(true)
                .redirectOutput(printed.toFile())
                .start();
        try {
            await().atMost(PATIENCE).until(() -> Files.readString(printed).contains("1 distinct workload"));
            if (quietLogs > 0) {
                System.out.printf("up with %d quiet logs: %s %% of a core%n", quietLogs, shareOfACore(up));
            }
            Figures delays = new Figures();
            Random random = new Random(1);
            for (int shape = 2; shape <= 1 + 3 * setup.runs(); shape++) {
                if (quietLogs > 0) {
                    Thread.sleep(REST.toMillis() + random.nextInt(1_000));
                }
                delays.add(delay(files.get(random.nextInt(files.size())), shape, output));
            }
            System.out.printf("a new shape, from one of %d log(s) to its file: %s s%n", files.size(), delays);
        } finally {
            up.destroy();
            up.waitFor();
        }
    }

    private Figures shareOfACore(Process up) throws InterruptedException {
        Thread.sleep(WARM_UP.toMillis());
        Figures shares = new Figures();
        for (int run = 0; run < setup.runs(); run++) {
            Duration before = up.info().totalCpuDuration().orElseThrow();
            Thread.sleep(SPAN.toMillis());
            Duration used = up.info().totalCpuDuration().orElseThrow().minus(before);
            shares.add(100.0 * used.toMillis() / SPAN.toMillis());
        }
        return shares;
    }

    /** Logs the {@code shape}th distinct call, and waits until the file has as many lines. */
    private static double delay(Path log, int shape, Path output) throws IOException {
        Files.writeString(log, call(shape), StandardOpenOption.APPEND);
        long start = System.nanoTime();
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(20))
                .until(() -> Files.readAllLines(output).size() == shape);
        return Timed.secondsSince(start);
    }

    private static String call(int shape) {
        return Logs.rmsnorm(TIME, shape, 64, "bfloat16");
    }
}
