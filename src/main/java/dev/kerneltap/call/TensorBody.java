package dev.kerneltap.call;

import static dev.kerneltap.log.Line.ascii;

import dev.kerneltap.log.Ahead;
import dev.kerneltap.log.Line;
import java.util.Arrays;

/**
 * Finds the seven lines after {@code Tensor(} in one pass, if they are laid out as at level 3. They are two thirds of a
 * log, and only the shape and the dtype carry anything. Any other layout is left to be read line by line.
 */
final class TensorBody {
    static final int LINES = 7;

    private static final int MAX_BYTES = 1024;
    private static final byte[] SHAPE = ascii("shape=(");
    private static final byte[] STRIDE = ascii("stride=(");
    private static final byte[] DTYPE = ascii("dtype=");
    private static final byte[][] CLOSING = {ascii("device="), ascii("requires_grad="), ascii("is_contiguous=")};

    /** The last four lines as they were last found at each indentation. They hardly ever differ. */
    private final byte[][] closings = new byte[8][];

    private int indent;
    private int shapeEnd;
    private int dtypeStart;
    private int dtypeEnd;
    private int end;

    /** Whether such lines are ahead. If so, the other methods describe them. */
    boolean find(Ahead ahead) {
        byte[] bytes = ahead.bytes();
        int start = ahead.position();
        int limit = start + Math.min(ahead.limit() - start, MAX_BYTES);
        int text = start;
        while (text < limit && bytes[text] == ' ') {
            text++;
        }
        indent = text - start;
        shapeEnd = indent < 4 ? -1 : afterField(bytes, start, limit, SHAPE);
        dtypeStart = shapeEnd < 0 ? -1 : afterField(bytes, shapeEnd, limit, STRIDE);
        dtypeEnd = dtypeStart < 0 ? -1 : afterField(bytes, dtypeStart, limit, DTYPE);
        end = dtypeEnd < 0 ? -1 : afterClosing(bytes, dtypeEnd, limit);
        return end >= 0;
    }

    int indent() {
        return indent;
    }

    int end() {
        return end;
    }

    Line shape(Ahead ahead) {
        return ahead.line(1, ahead.position() + indent, shapeEnd - 1);
    }

    Line dtype(Ahead ahead) {
        return ahead.line(3, dtypeStart + indent, dtypeEnd - 1);
    }

    Line bracket(Ahead ahead) {
        return ahead.line(LINES, end - 2, end - 1);
    }

    /** The index after a line with the indentation and {@code name}, and with no marker at its end, or -1. */
    private int afterField(byte[] bytes, int start, int limit, byte[] name) {
        int at = start + indent;
        if (at + name.length >= limit || !isBlank(bytes, start, at)) {
            return -1;
        }
        for (byte letter : name) {
            if (bytes[at++] != letter) {
                return -1;
            }
        }
        while (at < limit && bytes[at] != '\n') {
            at++;
        }
        int last = bytes[at - 1];
        return at < limit && last > ' ' && last != '=' && last != ':' ? at + 1 : -1;
    }

    private int afterClosing(byte[] bytes, int start, int limit) {
        int slot = indent / 2 % closings.length;
        byte[] known = closings[slot];
        if (known != null
                && known.length <= limit - start
                && Arrays.equals(bytes, start, start + known.length, known, 0, known.length)) {
            return start + known.length;
        }
        int at = start;
        for (byte[] name : CLOSING) {
            at = at < 0 ? -1 : afterField(bytes, at, limit, name);
        }
        int after = at + indent;
        if (at < 0
                || after > limit
                || !isBlank(bytes, at, after - 2)
                || bytes[after - 2] != ')'
                || bytes[after - 1] != '\n') {
            return -1;
        }
        closings[slot] = Arrays.copyOfRange(bytes, start, after);
        return after;
    }

    private static boolean isBlank(byte[] bytes, int from, int to) {
        int other = 0;
        for (int i = from; i < to; i++) {
            other |= bytes[i] ^ ' ';
        }
        return other == 0;
    }
}
