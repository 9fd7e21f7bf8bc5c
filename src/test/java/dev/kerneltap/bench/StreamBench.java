package dev.kerneltap.bench;

import dev.kerneltap.call.Blocks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The topology on one thread, draining a topic of eight streams. One drain before the timed ones warms the JVM. */
final class StreamBench {
    private static final int STREAMS = 8;

    private final Setup setup;

    StreamBench(Setup setup) {
        this.setup = setup;
    }

    /** Each stream is the whole log. */
    void chunks() throws IOException, InterruptedException {
        Timed one = setup.convert(setup.log(), setup.traces());
        long calls = STREAMS * one.calls();
        long matched = STREAMS * one.matched();
        Path logs = setup.emptied("logs");
        for (int stream = 0; stream < STREAMS; stream++) {
            Files.copy(setup.log(), logs.resolve("fi_" + stream + ".log"));
        }
        Figures original = new Figures();
        Figures warm = new Figures();
        Figures cold = new Figures();
        try (Drain drain = new Drain(setup)) {
            drain.command("ship", "--once", "--log-file", logs);
            drain.capture(calls, matched);
            for (int run = 0; run < setup.runs(); run++) {
                original.add(setup.original(setup.log()).seconds());
                warm.add(drain.capture(calls, matched));
                cold.add(drain.coldCapture(calls, matched));
            }
        }
        String format = "%s: %s s, %,.0f calls/s, %.1f times the baseline's rate%n";
        double baseline = STREAMS * original.median();
        System.out.printf("baseline on one log: %s s%n", original);
        System.out.printf(format, "chunks", warm, calls / warm.median(), baseline / warm.median());
        System.out.printf(format, "chunks, cold JVM", cold, calls / cold.median(), baseline / cold.median());
    }

    /** Each stream is the log's first quarter, which still makes millions of records. */
    void lines(Drain.Form form) throws IOException, InterruptedException {
        List<String> lines = Files.readAllLines(setup.log());
        lines = lines.subList(0, lines.size() / 4);
        lines = List.copyOf(lines.subList(0, lines.lastIndexOf(Blocks.RULE.strip()) + 1));
        Timed one = setup.convert(Files.write(setup.scratch().resolve("quarter.log"), lines), setup.traces());
        long calls = STREAMS * one.calls();
        long matched = STREAMS * one.matched();
        Figures readOnly = new Figures();
        Figures capture = new Figures();
        try (Drain drain = new Drain(setup)) {
            drain.fill(lines, STREAMS, form);
            drain.capture(calls, matched);
            for (int run = 0; run < setup.runs(); run++) {
                readOnly.add(drain.readOnly());
                capture.add(drain.capture(calls, matched));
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
