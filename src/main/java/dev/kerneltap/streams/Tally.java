package dev.kerneltap.streams;

import dev.kerneltap.call.Totals;
import dev.kerneltap.log.Damage;
import dev.kerneltap.log.StateReader;
import dev.kerneltap.log.StateWriter;
import java.util.EnumMap;
import java.util.Map;

/** How far a task has read, and what became of its input that is in no ledger row. */
final class Tally {
    private final LedgerStore store;
    private final Map<Damage, Long> rejected = new EnumMap<>(Damage.class);
    private long resent;
    private long foreignBlocks;
    private long capped;
    private long nextOffset;
    private long time;
    private boolean unsaved;

    Tally(LedgerStore store) {
        this.store = store;
        StateReader in = store.tally();
        if (in != null) {
            nextOffset = in.readLong();
            time = in.readLong();
            resent = in.readLong();
            foreignBlocks = in.readLong();
            capped = in.readLong();
            while (in.hasMore()) {
                rejected.put(Damage.valueOf(in.readString()), in.readLong());
            }
        }
    }

    void reached(long offset, long timestamp) {
        nextOffset = Math.max(nextOffset, offset + 1);
        time = Math.max(time, timestamp);
        unsaved = true;
    }

    long nextOffset() {
        return nextOffset;
    }

    /** The latest append time that the task has read. */
    long time() {
        return time;
    }

    void resent() {
        resent++;
        unsaved = true;
    }

    void foreignBlock() {
        foreignBlocks++;
        unsaved = true;
    }

    void capped(int change) {
        capped += change;
        unsaved = true;
    }

    void rejected(Damage damage, long change) {
        rejected.merge(damage, change, Long::sum);
        unsaved = true;
    }

    Totals totals() {
        return new Totals(resent, foreignBlocks, capped, rejected);
    }

    /** Stores the tally if it has changed. */
    void save() {
        if (!unsaved) {
            return;
        }
        StateWriter out = StoredFormat.writer().writeLong(nextOffset).writeLong(time);
        out.writeLong(resent).writeLong(foreignBlocks).writeLong(capped);
        rejected.forEach((damage, count) -> out.writeString(damage.name()).writeLong(count));
        store.putTally(out);
        unsaved = false;
    }
}
