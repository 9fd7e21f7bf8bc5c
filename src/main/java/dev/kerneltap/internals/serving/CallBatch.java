package dev.kerneltap.internals.serving;

import dev.kerneltap.call.Signature;
import dev.kerneltap.log.StateReader;
import dev.kerneltap.log.StateWriter;
import java.util.ArrayList;
import java.util.List;

/**
 * Kernel calls that one process logged within one period, start-up included. Batches add up.
 *
 * @param first the second of its first call, or at most {@link LogTime#NONE} if the calls have no times
 * @param prefills the steps that logged attention other than decode's without the calls around it, in order
 */
public record CallBatch(String worker, long first, long last, List<LoggedCount> counts, List<Attended> prefills)
        implements Fact {
    /** {@code rounded} says that the count takes in calls whose sizes were close to the signature's. */
    public record LoggedCount(Signature signature, long calls, boolean rounded) {}

    /** Attention ran on {@code tokens} queries, which a prefill step's own line rounds up to pages. */
    public record Attended(long time, long tokens) {}

    @Override
    public long time() {
        return first;
    }

    @Override
    public void save(StateWriter out) {
        out.writeString(worker).writeLong(first).writeLong(last).writeLong(counts.size());
        for (LoggedCount count : counts) {
            count.signature.save(out);
            out.writeLong(count.calls).writeBoolean(count.rounded);
        }
        out.writeLong(prefills.size());
        for (Attended prefill : prefills) {
            out.writeLong(prefill.time - first).writeLong(prefill.tokens);
        }
    }

    static CallBatch load(StateReader in) {
        CallBatch batch =
                new CallBatch(in.readString(), in.readLong(), in.readLong(), new ArrayList<>(), new ArrayList<>());
        for (int left = in.readInt(); left > 0; left--) {
            batch.counts.add(new LoggedCount(Signature.load(in), in.readLong(), in.readBoolean()));
        }
        for (int left = in.readInt(); left > 0; left--) {
            batch.prefills.add(new Attended(batch.first + in.readLong(), in.readLong()));
        }
        return batch;
    }
}
