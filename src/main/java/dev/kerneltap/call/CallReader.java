package dev.kerneltap.call;

import dev.kerneltap.log.LogFile;
import dev.kerneltap.log.Prefixes;
import java.io.IOException;
import java.util.function.LongConsumer;

/** Reads the calls of one log file. */
public final class CallReader {
    private CallReader() {}

    /** Reads {@code log} to its end, and tells {@code progress} of the bytes that it takes from the disk. */
    public static void read(LogFile log, Prefixes prefixes, CallReceiver receiver, LongConsumer progress)
            throws IOException {
        log.read(prefixes, new Assembler(receiver), progress);
    }
}
