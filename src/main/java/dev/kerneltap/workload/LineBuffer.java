package dev.kerneltap.workload;

import java.util.Arrays;

/** ASCII bytes of JSON, with strings escaped as Python's {@code json.dumps} escapes them. */
final class LineBuffer {
    private static final String SHORT_ESCAPES = "\"\\\n\r\t\b\f";
    private static final String SHORT_ESCAPE_LETTERS = "\"\\nrtbf";

    /** Is told where each number stands. */
    interface Numbers {
        void at(int from, int to, long value);
    }

    private final Numbers numbers;
    private byte[] bytes = new byte[1024];
    private int length;

    LineBuffer() {
        this((from, to, value) -> {});
    }

    LineBuffer(Numbers numbers) {
        this.numbers = numbers;
    }

    LineBuffer append(byte[] json, int from, int to) {
        reserve(to - from);
        System.arraycopy(json, from, bytes, length, to - from);
        length += to - from;
        return this;
    }

    /** Appends text that is ASCII and needs no escaping. */
    @SuppressWarnings("deprecation") // The low byte of each character is exactly what is wanted, with no copy.
    LineBuffer plain(String ascii) {
        reserve(ascii.length());
        ascii.getBytes(0, ascii.length(), bytes, length);
        length += ascii.length();
        return this;
    }

    LineBuffer number(long value) {
        int from = length;
        plain(Long.toString(value));
        numbers.at(from, length, value);
        return this;
    }

    LineBuffer quoted(String text) {
        reserve(text.length() + 2);
        bytes[length++] = '"';
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
                bytes[length++] = (byte) c;
            } else {
                escape(c);
                reserve(text.length() - i);
            }
        }
        bytes[length++] = '"';
        return this;
    }

    LineBuffer clear() {
        length = 0;
        return this;
    }

    int length() {
        return length;
    }

    byte[] toBytes() {
        return Arrays.copyOf(bytes, length);
    }

    private void escape(char c) {
        int letter = SHORT_ESCAPES.indexOf(c);
        if (letter >= 0) {
            plain("\\" + SHORT_ESCAPE_LETTERS.charAt(letter));
        } else {
            plain("\\u").plain(Integer.toHexString(0x10000 | c).substring(1));
        }
    }

    private void reserve(int more) {
        if (length + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(length + more, 2 * bytes.length));
        }
    }
}
