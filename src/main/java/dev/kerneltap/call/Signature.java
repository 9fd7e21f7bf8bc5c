package dev.kerneltap.call;

import dev.kerneltap.state.StateReader;
import dev.kerneltap.state.StateWriter;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.zip.CRC32C;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * A call and its plan in canonical bytes. Equal calls have equal signatures, so a repeat is recognised with no object
 * built for it. It is comparable so that a hash map stays fast even on calls whose hashes collide.
 */
public final class Signature implements Comparable<Signature> {
    private static final byte[] NO_PLAN = new byte[0];

    /** What the stored form adds to a signature's bytes, at most. */
    private static final int LENGTHS = 21;

    private static final ThreadLocal<MessageDigest> SHA256 = ThreadLocal.withInitial(DigestUtils::getSha256Digest);

    private final byte[] call;
    private final byte[] plan;
    private final boolean truncated;
    private final int hash;

    /** Worked out on first use. Threads that race for it get the same. */
    private @Nullable String id;

    Signature(byte[] call, byte @Nullable [] plan, boolean truncated) {
        this.call = call;
        this.plan = plan == null ? NO_PLAN : plan;
        this.truncated = truncated;
        // The processor has an instruction for this hash, which even the interpreter uses.
        CRC32C checksum = new CRC32C();
        checksum.update(call, 0, call.length);
        checksum.update(this.plan, 0, this.plan.length);
        this.hash = (int) checksum.getValue() + (truncated ? 1 : 0);
    }

    /** Builds the call. Each use builds it anew. */
    public Call call() {
        Call planned = plan.length == 0 ? null : CallDecoder.decode(plan, false, null);
        return CallDecoder.decode(call, truncated, planned);
    }

    public String api() {
        return new StateReader(call).readString();
    }

    /** The extents of its tensors and its arguments that are whole numbers, in order, and then those of its plan. */
    public long[] sizes() {
        return new SizeWalk(false).collect(call).collect(plan).collected();
    }

    /** Sizes, and the call with 0 in place of each, which is equal for the calls that differ in nothing else. */
    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    public record Split(long[] sizes, Signature form) {}

    public Split splitSizes() {
        return split(new SizeWalk(false));
    }

    /** Takes out only those of the {@link #sizes} that are a tensor's. */
    public Split splitExtents() {
        return split(new SizeWalk(true));
    }

    private Split split(SizeWalk walk) {
        Signature form = new Signature(walk.replace(call, null), walk.replace(plan, null), truncated);
        return new Split(walk.collected(), form);
    }

    /** The same call with other {@link #sizes}, which must be as many and not negative. */
    public Signature withSizes(long[] sizes) {
        SizeWalk walk = new SizeWalk(false);
        return new Signature(walk.replace(call, sizes), walk.replace(plan, sizes), truncated);
    }

    /** 128 bits of the SHA-256 of the stored form, as 32 hex digits. */
    public String id() {
        String known = id;
        if (known == null) {
            StateWriter stored = new StateWriter(size() + LENGTHS);
            save(stored);
            known = HexFormat.of().formatHex(SHA256.get().digest(stored.toBytes()), 0, 16);
            id = known;
        }
        return known;
    }

    /** Whether the two differ at most in whether the log ended after them. */
    public boolean hasSameArguments(Signature other) {
        return Arrays.equals(call, other.call) && Arrays.equals(plan, other.plan);
    }

    /** Whether the log ended between this call's values. */
    public boolean isTruncated() {
        return truncated;
    }

    /** How many bytes it holds. */
    public int size() {
        return call.length + plan.length;
    }

    public void save(StateWriter out) {
        out.writeBytes(call).writeBytes(plan).writeBoolean(truncated);
    }

    public static Signature load(StateReader in) {
        return new Signature(in.readBytes(), in.readBytes(), in.readBoolean());
    }

    @Override
    public int compareTo(Signature other) {
        int order = Arrays.compare(call, other.call);
        order = order != 0 ? order : Arrays.compare(plan, other.plan);
        return order != 0 ? order : Boolean.compare(truncated, other.truncated);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Signature that
                && hash == that.hash
                && truncated == that.truncated
                && Arrays.equals(call, that.call)
                && Arrays.equals(plan, that.plan);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return call().toString();
    }
}
