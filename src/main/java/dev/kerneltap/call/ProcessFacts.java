package dev.kerneltap.call;

import dev.kerneltap.log.Line;

/** Tells a receiver what a log says of one process: its start, its device and its FlashInfer. Nothing is stored. */
final class ProcessFacts {
    /** The logger came with 0.6.0. */
    private static final byte[] FIRST_SERIES = Line.ascii("FlashInfer version: 0.6.");

    private static final int FIRST_WITH_TRACER = 10;

    private final String writer;
    private final CallReceiver receiver;
    private boolean lacksDevice = true;

    ProcessFacts(String writer, CallReceiver receiver) {
        this.writer = writer;
        this.receiver = receiver;
    }

    boolean lacksDevice() {
        return lacksDevice;
    }

    void started(Line header) {
        lacksDevice = true;
        receiver.banner(writer, Syntax.orNull(Syntax.time(header)));
    }

    void inBanner(Line line) {
        int at = FIRST_SERIES.length;
        long patch = line.startsWith(FIRST_SERIES) ? Syntax.number(line, at, line.afterDigits(at)) : -1;
        if (patch >= 0 && patch < FIRST_WITH_TRACER) {
            receiver.warning("FlashInfer 0.6." + patch + " wrote this log, and it dumps no definitions before 0.6.10;"
                    + " upgrade it, or take the definitions from a newer one or from flashinfer-bench");
        }
    }

    void inArguments(Line line) {
        int at = Syntax.CUDA_DEVICE.length;
        if (line.startsWith(Syntax.CUDA_DEVICE) && line.terminated() && line.afterDigits(at) == line.length()) {
            long index = Syntax.number(line, at, line.length());
            if (index >= 0 && index <= Integer.MAX_VALUE) {
                lacksDevice = false;
                receiver.device(writer, (int) index);
            }
        }
    }
}
