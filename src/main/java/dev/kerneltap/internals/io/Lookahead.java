package dev.kerneltap.internals.io;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.charset.StandardCharsets;

/** A stream whose start can be looked at before it is read. Unlike a buffered stream, it works on a named pipe. */
final class Lookahead extends PushbackInputStream {
    private static final int MOST = 128;

    Lookahead(InputStream input) {
        super(input, MOST);
    }

    /** The first bytes, one character each. Fewer than {@code count} only if the input ends. */
    String peek(int count) throws IOException {
        byte[] start = readNBytes(count);
        unread(start);
        return new String(start, StandardCharsets.ISO_8859_1);
    }
}
