package dev.kerneltap.log;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A piece of one log, taken out of the record that brought it. */
public final class Delivery {
    static final long NO_OFFSET = -1;

    /** No file is this large, and sums of offsets below it cannot overflow. */
    private static final long MAX_OFFSET = 1L << 60;

    enum Form {
        LINES('l'),
        CHUNK('c'),
        STDOUT('o'),
        STDOUT_PART('O'),
        STDERR('e'),
        STDERR_PART('E');

        private final char stored;

        Form(char stored) {
            this.stored = stored;
        }

        static Form of(int stored) {
            for (Form form : values()) {
                if (form.stored == stored) {
                    return form;
                }
            }
            throw new IllegalStateException("unknown form " + stored + " of a stored delivery");
        }
    }

    final Form form;
    final long offset;
    final long generation;
    final byte[] bytes;
    private final String path;

    private Delivery(Form form, String path, long offset, long generation, byte[] bytes) {
        this.form = form;
        this.path = path;
        this.offset = offset < 0 || offset > MAX_OFFSET ? NO_OFFSET : offset;
        this.generation = generation;
        this.bytes = bytes;
    }

    /** The bytes of a file from {@code offset}, as {@link Chunk} describes. */
    public static Delivery chunk(long offset, long generation, byte[] bytes) {
        return new Delivery(Form.CHUNK, "", offset, generation, bytes);
    }

    /** What a record that is not a chunk holds: a shipper's JSON, or else whole lines. */
    public static List<Delivery> unwrap(byte[] value) {
        Envelope envelope = Envelope.parse(value, 0, value.length);
        if (envelope == null || (envelope.isDockerRecord() && value[2] == 'l')) {
            return List.of(new Delivery(Form.LINES, "", NO_OFFSET, 0, value));
        }
        return envelope.deliveries();
    }

    /** Whether {@code value} is an OTLP protobuf request: exactly a run of field 1, which starts with field 1 or 2. */
    public static boolean isOtlpProtobuf(byte[] value) {
        int at = 0;
        while (at < value.length && value[at] == 0x0a) {
            long length = 0;
            int shift = 0;
            do {
                if (++at >= value.length || shift > 28) {
                    return false;
                }
                length |= (value[at] & 0x7fL) << shift;
                shift += 7;
            } while (value[at] < 0);
            if (length < 2 || length > value.length - ++at || (value[at] != 0x0a && value[at] != 0x12)) {
                return false;
            }
            at += (int) length;
        }
        return at > 0 && at == value.length;
    }

    static Delivery shipped(@Nullable String path, long offset, byte[] text, @Nullable String stream, boolean partial) {
        String file = path == null ? "" : path;
        int length = text.length > 0 && text[text.length - 1] == '\n' ? text.length - 1 : text.length;
        boolean stderr = "stderr".equals(stream);
        if ((!stderr && !"stdout".equals(stream)) || hasNewline(text, length)) {
            return new Delivery(Form.LINES, file, offset, 0, text);
        }
        Form form = stderr ? (partial ? Form.STDERR_PART : Form.STDERR) : (partial ? Form.STDOUT_PART : Form.STDOUT);
        return new Delivery(form, file, offset, 0, Arrays.copyOf(text, length));
    }

    private static boolean hasNewline(byte[] text, int length) {
        for (int i = 0; i < length; i++) {
            if (text[i] == '\n') {
                return true;
            }
        }
        return false;
    }

    /** The file that the shipper named, or the empty string. */
    public String path() {
        return path;
    }

    public int size() {
        return bytes.length;
    }

    /** Writes everything but the path. */
    public void save(StateWriter out) {
        out.writeByte(form.stored).writeLong(offset).writeLong(generation).writeBytes(bytes);
    }

    public static Delivery load(StateReader in) {
        return new Delivery(Form.of(in.readByte()), "", in.readLong(), in.readLong(), in.readBytes());
    }
}
