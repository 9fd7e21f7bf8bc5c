package dev.kerneltap.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The topology on one thread, draining a topic that holds the whole log once for each of eight streams. */
final class StreamBench {
    private static final int STREAMS = 8;

    private final Setup setup;
    private final long calls;
    private final long matched;

    StreamBench(Setup setup) throws IOException, InterruptedException {
        this.setup = setup;
        Timed one = setup.convert(setup.log(), setup.traces());
        calls = STREAMS * one.calls();
        matched = STREAMS * one.matched();
    }

    void chunks() throws IOException, InterruptedException {
        Path logs = setup.emptied("logs");
        for (int stream = 0; stream < STREAMS; stream++) {
            Files.copy(setup.log(), logs.resolve("fi_" + stream + ".log"));
        }
        Figures original = new Figures();
        Figures capture = new Figures();
        try (Drain drain = new Drain(setup)) {
            drain.command("ship", "--once", "--log-file", logs);
            for (int run = 0; run < setup.runs(); run++) {
                original.add(setup.original(setup.log()).seconds());
                capture.add(drain.capture(calls, matched));
            }
        }
        System.out.printf(
                "chunks: %s s, %,.0f calls/s; baseline on one log %s s; %.1f times its rate%n",
                capture, calls / capture.median(), original, STREAMS * original.median() / capture.median());
    }

    void lines(Drain.Form form) throws IOException, InterruptedException {
        Figures readOnly = new Figures();
        Figures capture = new Figures();
        try (Drain drain = new Drain(setup)) {
            drain.fill(Files.readAllLines(setup.log()), STREAMS, form);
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
