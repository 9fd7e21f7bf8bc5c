package dev.kerneltap.state;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A growing buffer of compact values, which {@link StateReader} reads back in the same order. */
public final class StateWriter {
    private static final int INITIAL = 64;
    private static final int KEPT = 16 * 1024;

    private byte[] buffer;
    private int size;

    public StateWriter() {
        this(INITIAL);
    }

    /** With room for about this many bytes before it has to grow. */
    public StateWriter(int room) {
        buffer = new byte[room];
    }

    public StateWriter writeByte(int value) {
        reserve(1);
        buffer[size++] = (byte) value;
        return this;
    }

    public StateWriter writeBoolean(boolean value) {
        return writeByte(value ? 1 : 0);
    }

    /** Writes a zigzag varint, so that small numbers of either sign are short. */
    public StateWriter writeLong(long value) {
        reserve(10);
        long rest = (value << 1) ^ (value >> 63);
        while ((rest & ~0x7fL) != 0) {
            buffer[size++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        buffer[size++] = (byte) rest;
        return this;
    }

    public StateWriter writeDouble(double value) {
        return writeLong(Double.doubleToLongBits(value));
    }

    public StateWriter writeString(String value) {
        return writeBytes(value.getBytes(StandardCharsets.UTF_8));
    }

    public StateWriter writeBytes(byte[] value) {
        return writeBytes(value, 0, value.length);
    }

    /** Writes a range with its length. */
    public StateWriter writeBytes(byte[] array, int from, int to) {
        return writeLong(to - from).append(array, from, to);
    }

    /** Writes another buffer's content with its length. */
    public StateWriter writeBytes(StateWriter other) {
        return writeBytes(other.buffer, 0, other.size);
    }

    /** Appends a range as it is, with no length. */
    public StateWriter append(byte[] array, int from, int to) {
        reserve(to - from);
        System.arraycopy(array, from, buffer, size, to - from);
        size += to - from;
        return this;
    }

    public StateWriter append(byte[] array) {
        return append(array, 0, array.length);
    }

    public boolean isStartOf(byte[] bytes) {
        return size <= bytes.length && Arrays.equals(buffer, 0, size, bytes, 0, size);
    }

    /** The byte at {@code index}, which is below {@link #size}. */
    public int byteAt(int index) {
        return buffer[index] & 0xff;
    }

    public int size() {
        return size;
    }

    /** Empties the buffer, and gives back the memory of one that grew large. */
    public void clear() {
        size = 0;
        if (buffer.length > KEPT) {
            buffer = new byte[INITIAL];
        }
    }

    public byte[] toBytes() {
        return Arrays.copyOf(buffer, size);
    }

    /** The live array, valid up to {@link #size} until the next write. */
    public byte[] array() {
        return buffer;
    }

    private void reserve(int more) {
        if (more > buffer.length - size) {
            buffer = Arrays.copyOf(buffer, Math.max(buffer.length * 2, size + more));
        }
    }
}
