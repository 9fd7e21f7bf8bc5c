package dev.kerneltap.event.profile;

import dev.kerneltap.avro.ProfileEntry;
import dev.kerneltap.avro.ProfiledPeriod;
import dev.kerneltap.avro.ProfiledSteps;
import dev.kerneltap.engine.GraphMode;
import dev.kerneltap.engine.StepPhase;
import dev.kerneltap.event.EventDecoder;
import dev.kerneltap.event.EventTopic;
import dev.kerneltap.observe.LogTime;
import dev.kerneltap.profile.CallCount;
import dev.kerneltap.profile.KvContext;
import dev.kerneltap.profile.PackedCounts;
import dev.kerneltap.profile.PackedSteps;
import dev.kerneltap.profile.PeriodCounts;
import dev.kerneltap.profile.Slice;
import dev.kerneltap.profile.StepCount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.avro.io.Decoder;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/**
 * Reads the periods on {@code profile}. A fleet's week has twenty million counts and steps, and building their generated
 * classes would be half of a reader's work. So it follows {@code ProfileEntry.avsc} field by field, and leaves only the
 * values of other releases to {@link ProfileMapping}. For one thread.
 */
public final class PeriodDecoder {
    /** The index of {@code ProfiledPeriod} in the union of entries. */
    private static final int PERIOD = 2;

    private static final int SLOT_BITS = 16;

    /** An id is a hash already, so this much of it spreads as well as all. */
    private static final int HASHED_BYTES = 6;

    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    private record Name(byte[] bytes, String text) {}

    private final EventDecoder decoder;
    private final UnaryOperator<String> ids;
    private final Function<Map<String, String>, SortedMap<String, String>> labels;

    /** The ids and names that were read last, each in the slot that its first bytes give. */
    private final @Nullable Name[] recent = new Name[1 << SLOT_BITS];

    private final Utf8 name = new Utf8();

    /** {@code ids} and {@code labels} give the one copy to keep of each, since all periods repeat them. */
    public PeriodDecoder(
            EventDecoder decoder,
            UnaryOperator<String> ids,
            Function<Map<String, String>, SortedMap<String, String>> labels) {
        this.decoder = decoder;
        this.ids = ids;
        this.labels = labels;
    }

    public PeriodCounts decode(String server, byte[] value) {
        return decoder.decode(
                EventTopic.PROFILE,
                value,
                in -> period(server, in),
                entry ->
                        ProfileMapping.toCore(server, (ProfiledPeriod) ((ProfileEntry) entry).getEntry(), ids, labels));
    }

    private PeriodCounts period(String server, Decoder in) throws IOException {
        in.skipString();
        if (in.readIndex() != PERIOD) {
            throw new IOException("the entry under a period's key is no period");
        }
        long start = time(in, LogTime.NONE);
        long end = time(in, LogTime.NONE);
        List<Slice> slices = array(in, this::slice);
        List<StepCount> steps = array(in, this::steps);
        if (isPresent(in)) {
            throw new IOException("the entry under a period's key is a sample");
        }
        return new PeriodCounts(server, start, end, slices, PackedSteps.of(steps));
    }

    private Slice slice(Decoder in) throws IOException {
        Map<String, String> own = new HashMap<>();
        for (long block = in.readMapStart(); block > 0; block = in.mapNext()) {
            for (long left = block; left > 0; left--) {
                own.put(in.readString(), in.readString());
            }
        }
        String incomplete = isPresent(in) ? in.readString() : null;
        return new Slice(labels.apply(own), incomplete, new PackedCounts(array(in, this::count), ids));
    }

    private CallCount count(Decoder in) throws IOException {
        String id = name(in);
        long logged = in.readLong();
        long replayed = in.readLong();
        boolean estimated = in.readBoolean();
        KvContext sum = context(in);
        List<KvContext.Bucket> buckets = array(in, PeriodDecoder::bucket);
        return new CallCount(
                id, logged, replayed, estimated, buckets.isEmpty() ? sum : new KvContext(buckets, sum.standIn()));
    }

    private static KvContext.Bucket bucket(Decoder in) throws IOException {
        return new KvContext.Bucket(in.readLong(), in.readDouble());
    }

    private StepCount steps(Decoder in) throws IOException {
        String sweep = name(in);
        int size = in.readInt();
        int padded = in.readInt();
        long steps = in.readLong();
        boolean estimated = in.readBoolean();
        if (!isPresent(in)) {
            return StepMapping.toCore(new ProfiledSteps(sweep, size, padded, steps, estimated, null));
        }
        long life = time(in, StepCount.NO_LIFE);
        int group = in.readInt();
        StepPhase phase = StepPhase.valueOf(name(in));
        GraphMode mode = GraphMode.valueOf(name(in));
        KvContext context = context(in);
        long first = time(in, LogTime.NONE);
        long last = time(in, LogTime.NONE);
        return new StepCount(
                life,
                group,
                phase,
                mode,
                sweep,
                size,
                padded,
                steps,
                estimated,
                context.buckets().isEmpty() ? KvContext.NONE : context,
                first,
                last);
    }

    private static KvContext context(Decoder in) throws IOException {
        return new KvContext(in.readLong(), in.readDouble(), in.readBoolean());
    }

    /** Decoding and hashing every id and name anew would be a quarter of the work. */
    private String name(Decoder in) throws IOException {
        byte[] bytes = in.readString(name).getBytes();
        int length = name.getByteLength();
        int hash = length;
        for (int i = 0; i < Math.min(length, HASHED_BYTES); i++) {
            hash = 31 * hash + bytes[i];
        }
        int slot = hash & (recent.length - 1);
        Name known = recent[slot];
        if (known == null || !Arrays.equals(known.bytes, 0, known.bytes.length, bytes, 0, length)) {
            known = new Name(Arrays.copyOf(bytes, length), name.toString());
            recent[slot] = known;
        }
        return known.text;
    }

    private static long time(Decoder in, long absent) throws IOException {
        return isPresent(in) ? Math.floorDiv(in.readLong(), 1000) : absent;
    }

    /** Reads which branch a union of null and one other type has. */
    private static boolean isPresent(Decoder in) throws IOException {
        return in.readIndex() != 0;
    }

    private static <T> List<T> array(Decoder in, EventDecoder.Fields<T> item) throws IOException {
        List<T> items = new ArrayList<>();
        for (long block = in.readArrayStart(); block > 0; block = in.arrayNext()) {
            for (long left = block; left > 0; left--) {
                items.add(item.read(in));
            }
        }
        return items;
    }
}
