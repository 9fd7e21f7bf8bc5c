package dev.kerneltap.call;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.kerneltap.io.Ascii;
import dev.kerneltap.state.StateWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Steps from size to size in a call's {@link Tag}s, and builds no object of the call. A size is a tensor's extent, or an
 * argument that is a whole number from 0 to 18 digits.
 */
final class SizeWalk {
    private static final int MAX_DIGITS = 18;

    private final boolean extentsOnly;
    private long[] collected = new long[32];
    private int count;

    private byte[] bytes = {};
    private int position;
    private boolean inTensor;

    /** The size that was found last, whose bytes go from {@link #start} to the position. */
    private long size;

    private int start;

    /** One walk goes through a call and then through its plan. */
    SizeWalk(boolean extentsOnly) {
        this.extentsOnly = extentsOnly;
    }

    SizeWalk collect(byte[] part) {
        for (begin(part); next(); ) {
            keep();
        }
        return this;
    }

    /** Collects the sizes of {@code part}, and copies it with those of {@code others} in their place, or else zeros. */
    byte[] replace(byte[] part, long @Nullable [] others) {
        StateWriter out = new StateWriter(part.length + MAX_DIGITS);
        int copied = 0;
        for (begin(part); next(); keep()) {
            long other = others == null ? 0 : others[count];
            if (other != size) {
                out.append(part, copied, start);
                copied = position;
                if (inTensor) {
                    out.writeLong(other);
                } else {
                    out.writeBytes(Long.toString(other).getBytes(US_ASCII));
                }
            }
        }
        return out.append(part, copied, part.length).toBytes();
    }

    long[] collected() {
        return Arrays.copyOf(collected, count);
    }

    private void keep() {
        collected = count < collected.length ? collected : Arrays.copyOf(collected, 2 * count);
        collected[count++] = size;
    }

    private void begin(byte[] part) {
        bytes = part;
        position = 0;
        inTensor = false;
        if (part.length > 0) {
            skipText();
        }
    }

    private boolean next() {
        while (position < bytes.length) {
            if (inTensor) {
                start = position;
                size = readLong();
                if (size >= 0) {
                    return true;
                }
                inTensor = false;
                skipText();
                continue;
            }
            switch (bytes[position++]) {
                case Tag.TENSOR -> inTensor = true;
                case Tag.KEYWORD, Tag.DEFAULT, Tag.ITEM, Tag.STRING, Tag.ENUM, Tag.OPAQUE -> skipText();
                case Tag.NUMBER -> {
                    if (readNumber() && !extentsOnly) {
                        return true;
                    }
                }
                default -> {
                    // The other tags have nothing after them.
                }
            }
        }
        return false;
    }

    /** Numbers are valid JSON, so digits alone have no leading zero, and are written again as they were. */
    private boolean readNumber() {
        start = position;
        int length = (int) readLong();
        position += length;
        size = 0;
        for (int i = position - length; i < position; i++) {
            if (length > MAX_DIGITS || !Ascii.isDigit(bytes[i])) {
                return false;
            }
            size = 10 * size + bytes[i] - '0';
        }
        return true;
    }

    private void skipText() {
        int length = (int) readLong();
        position += length;
    }

    /** As {@link StateWriter#writeLong} wrote it. */
    private long readLong() {
        long zigzag = 0;
        int shift = 0;
        for (; bytes[position] < 0; shift += 7) {
            zigzag |= (bytes[position++] & 0x7fL) << shift;
        }
        zigzag |= (long) bytes[position++] << shift;
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }
}
