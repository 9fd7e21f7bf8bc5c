package dev.kerneltap.bench;

import dev.kerneltap.testing.CallCounts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The topology on one thread, draining eight streams of the log. One drain before the timed ones warms the JVM. */
final class StreamBench {
    private static final int STREAMS = 8;
    private static final int STREAMS_FOR_THREADS = 72;
    private static final int WARM_UPS_FOR_THREADS = 2;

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
     * Two processes, each on a broker of its own, drain the same backlog in turn. It has twelve logs for each partition,
     * so that two threads have equal work and the last commit is little of it. There are no events for single calls, which
     * would give the broker the second core.
     */
    void threads() throws IOException, InterruptedException {
        CallCounts ofRound = setup.scored().times(STREAMS_FOR_THREADS);
        Figures[] seconds = {new Figures(), new Figures()};
        try (Drain one = new Drain(setup);
                Drain two = new Drain(setup);
                Service onOne = onThreads(one, 1);
                Service onTwo = onThreads(two, 2)) {
            for (int round = 1; round <= WARM_UPS_FOR_THREADS + setup.runs(); round++) {
                Path logs = setup.copies(STREAMS_FOR_THREADS);
                Drain.Check right = Drain.published(ofRound.times(round));
                double[] taken = {one.backlog(onOne, logs, right), two.backlog(onTwo, logs, right)};
                // Until the compiler has done, it is what takes the second core.
                if (round <= WARM_UPS_FOR_THREADS) {
                    System.out.printf("warming: %.1f and %.1f s%n", taken[0], taken[1]);
                } else {
                    seconds[0].add(taken[0]);
                    seconds[1].add(taken[1]);
                }
            }
        }
        System.out.printf(
                "one thread %s s, two %s s: %.2f times as fast%n",
                seconds[0], seconds[1], seconds[0].median() / seconds[1].median());
    }

    private static Service onThreads(Drain drain, int threads) throws IOException {
        return drain.service("KERNELTAP_KAFKA_NUM_STREAM_THREADS=" + threads, "KERNELTAP_NO_CALL_EVENTS=true");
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
