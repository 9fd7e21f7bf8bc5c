package dev.kerneltap.call;

import dev.kerneltap.log.Line;

/** What the version in a banner says of a log. */
final class Versions {
    /** The logger came with 0.6.0. */
    private static final byte[] FIRST_SERIES = Line.ascii("FlashInfer version: 0.6.");

    private static final int FIRST_WITH_TRACER = 10;

    private Versions() {}

    static void warnIfOld(Line line, CallReceiver receiver) {
        int at = FIRST_SERIES.length;
        long patch = line.startsWith(FIRST_SERIES) ? Syntax.number(line, at, line.afterDigits(at)) : -1;
        if (patch >= 0 && patch < FIRST_WITH_TRACER) {
            receiver.warning("FlashInfer 0.6." + patch + " wrote this log, and it dumps no definitions before 0.6.10;"
                    + " upgrade it, or take the definitions from a newer one or from flashinfer-bench");
        }
    }
}
