package dev.kerneltap.log;

/**
 * The bytes after the line that was just delivered, for a receiver that can take a run of lines faster than one by one.
 * It is offered only while a line that starts with a space, and does not end in {@code =}, would be delivered as it
 * stands and with no writer. The receiver may take only such lines, whole, and must end up as if they had been.
 */
public final class Ahead {
    private final Line line = new Line();
    byte[] bytes = new byte[0];
    int position;
    int limit;
    long lines;

    Ahead() {}

    public byte[] bytes() {
        return bytes;
    }

    public int position() {
        return position;
    }

    public int limit() {
        return limit;
    }

    /** A view on part of the {@code nth} line from here, counting from 1. */
    public Line line(int nth, int from, int to) {
        return line.view(bytes, from, to).at(lines + nth, true);
    }

    /** Takes the {@code count} lines that end before {@code end}, and returns the number of the last. */
    public long take(int count, int end) {
        position = end;
        lines += count;
        return lines;
    }
}
