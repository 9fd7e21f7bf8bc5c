package dev.kerneltap.log;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;

/** Text in another encoding, as UTF-8. PowerShell's redirection, for one, saves logs as UTF-16. */
final class Utf8Stream extends InputStream {
    private final Reader reader;
    private final char[] chars = new char[8192];
    private ByteBuffer encoded = ByteBuffer.allocate(0);

    Utf8Stream(InputStream input, Charset charset) {
        reader = new InputStreamReader(input, charset);
    }

    @Override
    public int read() throws IOException {
        return fill() ? encoded.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (length > 0 && !fill()) {
            return -1;
        }
        int count = Math.min(length, encoded.remaining());
        encoded.get(into, offset, count);
        return count;
    }

    private boolean fill() throws IOException {
        while (!encoded.hasRemaining()) {
            int count = reader.read(chars, 0, chars.length - 1);
            if (count < 0) {
                return false;
            }
            if (count > 0 && Character.isHighSurrogate(chars[count - 1])) {
                count += Math.max(0, reader.read(chars, count, 1));
            }
            encoded = StandardCharsets.UTF_8.encode(CharBuffer.wrap(chars, 0, count));
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
