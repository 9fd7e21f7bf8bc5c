package dev.kerneltap.call;

import dev.kerneltap.failure.Failure;
import dev.kerneltap.log.LineDecoder;
import dev.kerneltap.log.LogFile;
import dev.kerneltap.log.Prefixes;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongConsumer;
import java.util.zip.ZipException;

/** Reads the calls of one log file. */
public final class CallReader {
    private CallReader() {}

    /** Reads {@code log} to its end, and tells {@code progress} of the bytes that it takes from the disk. */
    public static void read(LogFile log, Prefixes prefixes, CallReceiver receiver, LongConsumer progress)
            throws IOException {
        try (InputStream input = log.open(progress)) {
            LineDecoder.read(input, prefixes, new Assembler(receiver));
        } catch (EOFException | ZipException e) {
            throw Failure.of(
                    log.name() + " is a damaged or unfinished gzip file (" + e.getMessage()
                            + "); copy it again, or read what is whole with: zcat FILE | kerneltap ... --log-file -",
                    e);
        }
    }
}
