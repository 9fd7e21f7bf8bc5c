package dev.kerneltap.streams.internals.assembly;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kerneltap.definition.Fingerprint;
import dev.kerneltap.log.StateReader;
import dev.kerneltap.log.StateWriter;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Names one log: its records' key, and the path in their envelope, since a shipper can give many files one key. It is
 * comparable so that a hash map stays fast even on keys whose hashes collide.
 */
final class StreamId implements Comparable<StreamId> {
    /** Every event repeats the key and the path, so a longer one is cut and ends in its hash. */
    private static final int MAX_LENGTH = 1024;

    private static final int DIGEST_BYTES = 16;

    private final byte[] key;
    private final String path;
    private final int hash;

    StreamId(byte[] key, String path) {
        this.key = key.length <= MAX_LENGTH ? key : shortened(key);
        this.path = path.length() <= MAX_LENGTH ? path : new String(shortened(path.getBytes(UTF_8)), UTF_8);
        this.hash = 31 * Arrays.hashCode(this.key) + this.path.hashCode();
    }

    private static byte[] shortened(byte[] whole) {
        String end = "#" + HexFormat.of().formatHex(Fingerprint.sha1().digest(whole));
        return new StateWriter()
                .append(whole, 0, MAX_LENGTH - end.length())
                .append(end.getBytes(UTF_8))
                .toBytes();
    }

    /** This id if it is that of {@code otherKey} and {@code otherPath}, which is quicker to tell than to hash them. */
    StreamId or(byte[] otherKey, String otherPath) {
        return Arrays.equals(key, otherKey) && path.equals(otherPath) ? this : new StreamId(otherKey, otherPath);
    }

    byte[] key() {
        return key;
    }

    /** The file that the shipper named, or the empty string. */
    String path() {
        return path;
    }

    /** Stands for the log in the keys of stores. */
    byte[] digest() {
        return Arrays.copyOf(Fingerprint.sha1().digest(save(new StateWriter()).toBytes()), DIGEST_BYTES);
    }

    StateWriter save(StateWriter out) {
        return out.writeBytes(key).writeString(path);
    }

    static StreamId load(StateReader in) {
        return new StreamId(in.readBytes(), in.readString());
    }

    @Override
    public int compareTo(StreamId other) {
        int order = Arrays.compare(key, other.key);
        return order != 0 ? order : path.compareTo(other.path);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof StreamId that && Arrays.equals(key, that.key) && path.equals(that.path));
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
