package dev.kerneltap.log;

/**
 * Follows the offsets that a shipper sends with the lines of one path. It drops lines that were read before, reads late
 * ones, and tells the stream wherever a line may not continue the one before it.
 *
 * <p>It knows two files, the one being read and the one that had the path before, because a shipper goes on sending a
 * rotated file under its old name.
 *
 * <p>Fluent Bit before 5.0.3 goes on after a restart with the next line, but counts from 0 again. That is read as a new
 * file that continues the one before. Only content tells it from a resend, and its first lines, such as a rule, can be
 * those of either known file. They are dropped, and read after all once a line follows that fits neither.
 */
final class LineMark {
    /** Where offsets count every byte, a jump above this is more than blank lines. */
    private static final int EXACT_SLACK = 7;

    /** A jump below this has no room for a call's header, so no plan can have been lost in it. */
    private static final int SHORTEST_HEADER = 44;

    private static final int EXACT_RUN = 8;

    /** For this many lines after a rotation, a jump into what was read of the old file is taken for its resend. */
    private static final int ROTATION_LINES = 20_000;

    /** Stored in place of a count of lines, and before it, in the middle of a resend. */
    private static final int RESEND_FOLLOWS = -1;

    private static final byte[] ALWAYS_INDENTED = Line.ascii("shape=(");

    private final StreamDecoder stream;
    private final Line view = new Line();
    private FileCursor current = new FileCursor();
    private FileCursor other = new FileCursor();
    private int linesSinceRotation;

    /** How much of the file's start has just been sent again, unchanged. */
    private long resentHead;

    /** Whether that was the start of the other file, and not of the current one. */
    private boolean resentOther;

    /** Where the last line ended if it was dropped, and otherwise 0. */
    private long resentEnd;

    /** Lines in a row with nothing between them, counted from one that is indented at its source. */
    private int exactRun;

    LineMark(StreamDecoder stream) {
        this.stream = stream;
    }

    /** Passes {@code line} on unless it was read before, in which case it returns false. */
    boolean accept(Delivery line) {
        long offset = line.offset;
        if (current.hasRead(offset) || !current.continuesAt(offset)) {
            if (isOfOtherFile(line)) {
                FileCursor swapped = current;
                current = other;
                other = swapped;
                stream.jump();
            } else if (isOfNewFile(line)) {
                startFile(offset);
            } else if (current.hasRead(offset) || (linesSinceRotation < ROTATION_LINES && isOldResend(offset))) {
                if (offset <= resentHead + FileCursor.SLACK) {
                    resentOther = (resentOther && offset > 0) || current.head().contradicts(offset, line.bytes);
                    resentHead = offset + line.bytes.length + 1;
                }
                resentEnd = offset + line.bytes.length + 1;
                return false;
            }
        }
        read(line);
        return true;
    }

    private boolean isOldResend(long offset) {
        return offset > current.highest() && other.hasRead(offset) && !current.resumesAt(offset);
    }

    private boolean isOfOtherFile(Delivery line) {
        if (other.isEmpty() || linesSinceRotation >= ROTATION_LINES || !other.resumesAt(line.offset)) {
            return false;
        }
        // Within what was read of this file it is a resend, unless the first bytes say otherwise or it fits exactly.
        boolean inResend = resentEnd > 0 && Math.abs(line.offset - resentEnd) <= EXACT_SLACK;
        return !current.hasRead(line.offset)
                || current.head().contradicts(line.offset, line.bytes)
                || (other.highest() < current.highest()
                        && other.distance(line.offset) <= 1
                        && resentHead == 0
                        && !inResend);
    }

    private boolean isOfNewFile(Delivery line) {
        FileHead head = current.head();
        if (current.isEmpty() || line.bytes.length == 0) {
            return false;
        }
        if (head.length() == 0) {
            // Nothing is known of the start, so all that can have been dropped of it is blank lines.
            return line.offset == 0 || (line.offset == resentHead && resentHead <= EXACT_SLACK);
        }
        boolean goesOn = line.offset > 0 && line.offset >= resentHead && line.offset <= resentHead + FileCursor.SLACK;
        if (resentOther && goesOn) {
            return other.head().contradicts(line.offset, line.bytes);
        }
        if (!head.contradicts(line.offset, line.bytes)) {
            return false;
        }
        boolean oldResend = other.head().covers(line.offset) && !other.head().contradicts(line.offset, line.bytes);
        boolean lateLine = resentHead == 0 && line.offset > 0 && head.isBlankAt(line.offset);
        return !oldResend && !lateLine;
    }

    /** A new file that began like the old one had its first lines dropped as a resend, so they are read now. */
    private void startFile(long offset) {
        FileHead head = resentOther ? other.head() : current.head();
        byte[] start = resentHead > 0 ? head.first(Math.min(offset, resentHead)) : new byte[0];
        other = current;
        current = new FileCursor();
        linesSinceRotation = 0;
        stream.nextFile();
        if (start.length > 0) {
            current.read(0, start, true);
            stream.lines(start);
        }
    }

    private void read(Delivery line) {
        long offset = line.offset;
        long distance = current.distance(offset);
        boolean exact = exactRun >= EXACT_RUN;
        boolean contiguous = current.continuesAt(offset) && (!exact || distance < SHORTEST_HEADER);
        if (!contiguous) {
            stream.gap(false);
        } else if (exact && distance > EXACT_SLACK) {
            contiguous = false;
            stream.jump();
        } else if (!exact) {
            boolean counts = exactRun > 0 && distance <= 1;
            boolean starts = view.view(line.bytes, 0, line.bytes.length).contains(ALWAYS_INDENTED);
            exactRun = counts ? exactRun + 1 : starts ? 1 : 0;
        }
        current.read(offset, line.bytes, contiguous);
        linesSinceRotation = Math.min(linesSinceRotation + 1, ROTATION_LINES);
        resentHead = 0;
        resentOther = false;
        resentEnd = 0;
        stream.deliver(line);
    }

    void save(StateWriter out) {
        if (resentEnd > 0) {
            out.writeLong(RESEND_FOLLOWS).writeLong(resentEnd).writeBoolean(resentOther);
        }
        out.writeLong(linesSinceRotation).writeLong(resentHead).writeLong(exactRun);
        current.save(out);
        other.save(out);
    }

    void load(StateReader in) {
        linesSinceRotation = in.readInt();
        if (linesSinceRotation == RESEND_FOLLOWS) {
            resentEnd = in.readLong();
            resentOther = in.readBoolean();
            linesSinceRotation = in.readInt();
        }
        resentHead = in.readLong();
        exactRun = in.readInt();
        current = FileCursor.load(in);
        other = FileCursor.load(in);
    }
}
