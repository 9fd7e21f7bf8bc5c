package dev.kerneltap.bench;

import dev.kerneltap.streams.CaptureTopology;
import dev.kerneltap.testing.CallCounts;
import java.io.IOException;
import java.nio.file.Files;

/** The topology on one thread, draining eight streams of the log. One drain before the timed ones warms the JVM. */
final class StreamBench {
    private static final int STREAMS = 8;
    private static final int STREAMS_FOR_THREADS = 72;
    private static final int WARM_UPS_FOR_THREADS = 4;

    private final Setup setup;

    StreamBench(Setup setup) {
        this.setup = setup;
    }

    void chunks() throws IOException, InterruptedException {
        CallCounts right = setup.scored().times(STREAMS);
        long calls = right.calls();
        Figures original = new Figures();
        Figures warm = new Figures();
        Figures cold = new Figures();
        try (Drain drain = new Drain(setup)) {
            drain.command("ship", "--once", "--log-file", setup.copies(STREAMS));
            drain.capture(right);
            for (int run = 0; run < setup.runs(); run++) {
                original.add(setup.original(setup.log()).seconds());
                warm.add(drain.capture(right));
                cold.add(drain.cold(Drain.exactly(right)).seconds());
            }
        }
        String format = "%s: %s s, %,.0f calls/s, %.1f times the baseline's rate%n";
        double baseline = STREAMS * original.median();
        System.out.printf("baseline on one log: %s s%n", original);
        System.out.printf(format, "chunks", warm, calls / warm.median(), baseline / warm.median());
        System.out.printf(format, "chunks, cold JVM", cold, calls / cold.median(), baseline / cold.median());
    }

    /**
     * Twelve logs for each partition, so that two threads have equal work and the last commit is little of it. There are
     * no events for single calls, which would give the broker the second core.
     */
    void threads() throws IOException, InterruptedException {
        Drain.Check right = Drain.published(setup.scored().times(STREAMS_FOR_THREADS));
        Figures[] seconds = {new Figures(), new Figures()};
        try (Drain drain = new Drain(setup)) {
            drain.command("ship", "--once", "--log-file", setup.copies(STREAMS_FOR_THREADS));
            // Until the compiler has done, it is what takes the second core.
            for (int turn = 0; turn < WARM_UPS_FOR_THREADS; turn++) {
                drain.capture(right, onThreads(2));
            }
            for (int turn = 0; turn < 2 * setup.runs(); turn++) {
                seconds[turn % 2].add(
                        drain.capture(right, onThreads(1 + turn % 2)).seconds());
            }
        }
        System.out.printf(
                "one thread %s s, two %s s: %.2f times as fast%n",
                seconds[0], seconds[1], seconds[0].median() / seconds[1].median());
    }

    private static Drain.Flags onThreads(int threads) {
        return new Drain.Flags(threads, CaptureTopology.DEFAULT_CAP, false);
    }

    void lines(Form form) throws IOException, InterruptedException {
        CallCounts right = setup.scored().times(STREAMS);
        long calls = right.calls();
        Figures readOnly = new Figures();
        Figures capture = new Figures();
        try (Drain drain = new Drain(setup)) {
            drain.fill(Files.readAllLines(setup.log()), STREAMS, form);
            drain.capture(right);
            for (int run = 0; run < setup.runs(); run++) {
                readOnly.add(drain.readOnly());
                capture.add(drain.capture(right));
            }
            System.out.printf(
                    "%s: %s s, %,.0f lines/s, %,.0f calls/s; reading alone %s s; %.0f%% of its rate%n",
                    form,
                    capture,
                    drain.records() / capture.median(),
                    calls / capture.median(),
                    readOnly,
                    100 * readOnly.median() / capture.median());
        }
    }
}
