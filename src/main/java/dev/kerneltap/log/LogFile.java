package dev.kerneltap.log;

import dev.kerneltap.failure.Failure;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.LongConsumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * A log to read.
 *
 * @param path null for standard input
 */
public record LogFile(@Nullable Path path) {
    public static final LogFile STANDARD_INPUT = new LogFile(null);

    /** The rule that opens a log, and its line ending. */
    private static final int SNIFFED = Markers.RULE_LENGTH + 2;

    private static final int BUFFER = 1 << 16;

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
        InputStream raw = new Counted(path == null ? System.in : Files.newInputStream(path), progress);
        try {
            PushbackInputStream input = new PushbackInputStream(raw, SNIFFED);
            if (startsWith(peek(input), 0x1f, 0x8b)) {
                input = new PushbackInputStream(new GZIPInputStream(input, BUFFER), SNIFFED);
            }
            return text(input, peek(input));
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

    private InputStream text(InputStream input, byte[] start) {
        if (startsWith(start, 0xff, 0xfe) || (start.length >= 4 && start[0] > 0 && start[1] == 0 && start[3] == 0)) {
            return new Utf8Stream(input, StandardCharsets.UTF_16LE);
        }
        if (startsWith(start, 0xfe, 0xff) || (start.length >= 4 && start[1] > 0 && start[0] == 0 && start[2] == 0)) {
            return new Utf8Stream(input, StandardCharsets.UTF_16BE);
        }
        String archive = archiveKind(start);
        if (archive != null) {
            throw Failure.of(name() + " is compressed with " + archive + "; unpack it, or compress it with gzip");
        }
        boolean returnsOnly = start.length == SNIFFED && start[0] == '=' && start[SNIFFED - 2] == '\r';
        return returnsOnly && start[SNIFFED - 1] != '\n' ? new ReturnsAsNewlines(input) : input;
    }

    private static @Nullable String archiveKind(byte[] start) {
        if (startsWith(start, 0x28, 0xb5, 0x2f, 0xfd)) {
            return "zstd";
        }
        if (startsWith(start, 0xfd, '7', 'z', 'X')) {
            return "xz";
        }
        if (startsWith(start, 'P', 'K', 3, 4)) {
            return "zip";
        }
        return startsWith(start, 'B', 'Z', 'h') ? "bzip2" : null;
    }

    private static byte[] peek(PushbackInputStream input) throws IOException {
        byte[] start = new byte[SNIFFED];
        int count = input.readNBytes(start, 0, SNIFFED);
        input.unread(start, 0, count);
        return Arrays.copyOf(start, count);
    }

    private static boolean startsWith(byte[] start, int... magic) {
        for (int i = 0; i < magic.length; i++) {
            if (i >= start.length || start[i] != (byte) magic[i]) {
                return false;
            }
        }
        return true;
    }

    private static final class Counted extends FilterInputStream {
        private final LongConsumer progress;

        Counted(InputStream input, LongConsumer progress) {
            super(input);
            this.progress = progress;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            int count = in.read(into, offset, length);
            progress.accept(Math.max(0, count));
            return count;
        }

        /** Gzip looks for a further member only if bytes are available, and a slow pipe must not hide one. */
        @Override
        public int available() {
            return 1;
        }
    }
}
