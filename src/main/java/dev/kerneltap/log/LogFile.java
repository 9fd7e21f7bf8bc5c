package dev.kerneltap.log;

import dev.kerneltap.failure.Failure;
import dev.kerneltap.internals.io.SavedText;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongConsumer;
import java.util.zip.ZipException;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A log to read.
 *
 * @param path null for standard input
 */
public record LogFile(@Nullable Path path) {
    public static final LogFile STANDARD_INPUT = new LogFile(null);

    public String name() {
        return path == null ? "standard input" : path.toString();
    }

    /** The size on disk, or 0 for a pipe. */
    public long size() throws IOException {
        return path != null && Files.isRegularFile(path) ? Files.size(path) : 0;
    }

    /** The log's text as UTF-8. Gzip and UTF-16 are recognised by content, whatever the file's name. */
    public InputStream open() throws IOException {
        return open(count -> {});
    }

    /** As {@link #open()}, and tells {@code progress} of each run of bytes that it takes from the disk. */
    public InputStream open(LongConsumer progress) throws IOException {
        InputStream raw = new ProxyInputStream(path == null ? System.in : Files.newInputStream(path)) {
            @Override
            protected void afterRead(int count) {
                progress.accept(Math.max(0, count));
            }
        };
        try {
            return SavedText.open(raw, name());
        } catch (IOException | Failure e) {
            raw.close();
            throw e;
        }
    }

    /** Gives {@code receiver} every line and then the end, and tells {@code progress} as {@link #open} does. */
    public void read(Prefixes prefixes, LineReceiver receiver, LongConsumer progress) throws IOException {
        try (InputStream input = open(progress)) {
            LineDecoder.read(input, prefixes, receiver);
        } catch (EOFException | ZipException e) {
            throw Failure.of(
                    name() + " is a damaged or unfinished gzip file (" + e.getMessage()
                            + "); copy it again, or pipe what is whole from zcat and give - as the log",
                    e);
        }
    }
}
