package dev.kerneltap.log;

import java.util.Arrays;

/**
 * A cursor over the plainest JSON object: strings and short numbers, in ASCII, with no space between them. Nearly every
 * record of a line shipper is one, and is so short that a general parser spends most of its time on starting. This
 * gives up on all else, valid or not, and leaves it to such a parser.
 */
final class FlatJson {
    enum Value {
        STRING,
        INTEGER,
        FRACTION,
        /** The object has ended, and so has the input. */
        END,
        NOT_FLAT
    }

    /** Keeps every name and string below a general parser's limits, so that the two agree. */
    private static final int MAX_BYTES = 32 * 1024;

    private static final int MAX_DIGITS = 18;

    private final byte[] bytes;
    private final int from;
    private final int to;
    private int at;
    private int nameStart;
    private int nameEnd;
    private int valueStart;
    private int escapes;
    private long digits;

    FlatJson(byte[] bytes, int from, int to) {
        this.bytes = bytes;
        this.from = from;
        this.to = to;
        this.at = from;
    }

    /** Moves to the next field, and tells what its value is. */
    Value next() {
        if (at > from && at == to - 1 && bytes[at] == '}') {
            return Value.END;
        }
        if (to - from > MAX_BYTES || !skip(at == from ? '{' : ',')) {
            return Value.NOT_FLAT;
        }
        nameStart = at + 1;
        if (!skipString() || escapes > 0) {
            return Value.NOT_FLAT;
        }
        nameEnd = at - 1;
        if (!skip(':')) {
            return Value.NOT_FLAT;
        }
        valueStart = at;
        if (at < to && bytes[at] == '"') {
            return skipString() ? Value.STRING : Value.NOT_FLAT;
        }
        if (!skipDigits() || (bytes[valueStart] == '0' && at > valueStart + 1)) {
            return Value.NOT_FLAT;
        }
        if (!skip('.')) {
            return Value.INTEGER;
        }
        return skipDigits() ? Value.FRACTION : Value.NOT_FLAT;
    }

    boolean isNamed(byte[] name) {
        return nameEnd - nameStart == name.length && Arrays.equals(bytes, nameStart, nameEnd, name, 0, name.length);
    }

    /** The value, after {@link Value#INTEGER}. */
    long integer() {
        return digits;
    }

    /** The value, after {@link Value#STRING}. */
    byte[] string() {
        if (escapes == 0) {
            return Arrays.copyOfRange(bytes, valueStart + 1, at - 1);
        }
        byte[] text = new byte[at - valueStart - 2 - escapes];
        for (int in = valueStart + 1, out = 0; out < text.length; in++, out++) {
            text[out] = bytes[in] == '\\' ? unescaped(bytes[++in]) : bytes[in];
        }
        return text;
    }

    private boolean skip(char expected) {
        boolean found = at < to && bytes[at] == expected;
        at += found ? 1 : 0;
        return found;
    }

    private boolean skipString() {
        escapes = 0;
        if (!skip('"')) {
            return false;
        }
        // Bytes are signed, so those beyond ASCII are below a space too.
        for (int i = at; i < to && bytes[i] >= ' '; i++) {
            if (bytes[i] == '"') {
                at = i + 1;
                return true;
            }
            if (bytes[i] == '\\') {
                escapes++;
                if (++i == to || unescaped(bytes[i]) == 0) {
                    return false;
                }
            }
        }
        return false;
    }

    private boolean skipDigits() {
        int start = at;
        digits = 0;
        for (; at < to && Ascii.isDigit(bytes[at]); at++) {
            digits = 10 * digits + bytes[at] - '0';
        }
        return at > start && at - start <= MAX_DIGITS;
    }

    /** What a backslash and {@code b} stand for, or 0. */
    private static byte unescaped(byte b) {
        return switch (b) {
            case '"', '\\', '/' -> b;
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            default -> 0;
        };
    }
}
