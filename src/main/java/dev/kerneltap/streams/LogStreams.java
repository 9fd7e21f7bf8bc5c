package dev.kerneltap.streams;

import dev.kerneltap.call.Repeats;
import dev.kerneltap.log.Delivery;
import dev.kerneltap.log.Prefixes;
import dev.kerneltap.log.StateReader;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.WindowStore;
import org.jspecify.annotations.Nullable;

/**
 * The logs of one task. Those in use stay on the heap, which only saves loading them. A log that has been written to
 * since it was last concluded is listed in the ledger's store, so that its last call is not forgotten if the task moves
 * before the log falls silent.
 *
 * <p>After every record the store is complete, but for a short run of lines that carry nothing. Only the log that was
 * read last can have those, and they are the partition's last records, so a task that starts counts them by the offset
 * of its first.
 */
final class LogStreams {
    /** After this silence, a block that stops between values counts as a call. */
    static final long CALL_PATIENCE_MILLIS = 2_000;

    /** Shippers do stop inside a value, between two flushes, so calling that damage takes longer. */
    static final long DAMAGE_PATIENCE_MILLIS = 15_000;

    private static final long RESIDENT_BYTES = 32L << 20;

    private static final class Resident {
        final LogStream stream;
        final Journal journal;
        int weight;

        @Nullable
        Unconcluded unconcluded;

        Resident(LogStream stream, Journal journal) {
            this.stream = stream;
            this.journal = journal;
        }
    }

    private static final class Unconcluded {
        long lastWritten;
        long patience = CALL_PATIENCE_MILLIS;
    }

    private final WindowStore<Bytes, byte[]> blocks;
    private final LedgerStore list;
    private final Prefixes prefixes;
    private final Recorder recorder;
    private final Tally tally;
    private final Map<StreamId, Resident> residents = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<StreamId, Unconcluded> unconcluded = new HashMap<>();
    private final Repeats repeats = new Repeats();
    private @Nullable Resident last;

    /** Until the task's first record, the log that its former owner read last. */
    private @Nullable StreamId readLast;

    private long residentBytes;

    LogStreams(WindowStore<Bytes, byte[]> blocks, LedgerStore list, Prefixes prefixes, Recorder recorder, Tally tally) {
        this.blocks = blocks;
        this.list = list;
        this.prefixes = prefixes;
        this.recorder = recorder;
        this.tally = tally;
        for (StreamId id : list.unconcluded()) {
            Journal journal = resident(id, tally.nextOffset()).journal;
            tally.reached(journal.offset(), journal.time());
            readLast = journal.offset() + 1 == tally.nextOffset() ? id : readLast;
            Unconcluded waiting = new Unconcluded();
            waiting.lastWritten = journal.time();
            unconcluded.put(id, waiting);
        }
    }

    /** Takes the offset of each record before anything else does. */
    void approach(long offset) {
        if (readLast != null) {
            long unstored = offset - tally.nextOffset();
            if (unstored > 0 && unstored <= Journal.MAX_WAITING) {
                Resident resident = resident(readLast, offset);
                resident.stream.skipLines(unstored);
                resident.journal.snapshot(resident.stream, tally.time());
                tally.reached(offset - 1, 0);
                tally.save();
            }
            readLast = null;
        }
    }

    /** Makes the store complete. */
    void flush() {
        if (last != null) {
            last.journal.flush();
        }
    }

    void read(StreamId id, Delivery delivery, long offset) {
        Resident resident = resident(id, offset);
        boolean carried = resident.stream.read(delivery);
        boolean follows = resident.unconcluded != null && resident.journal.offset() == offset - 1;
        resident.journal.append(resident.stream, delivery, offset, tally.time(), follows && !carried);
        if (resident.unconcluded == null) {
            resident.unconcluded = unconcluded.computeIfAbsent(id, absent -> {
                list.markUnconcluded(id);
                return new Unconcluded();
            });
        }
        resident.unconcluded.lastWritten = tally.time();
        resident.unconcluded.patience = CALL_PATIENCE_MILLIS;
        reweigh(resident);
    }

    /** The shipper says that the log ends here, for now. */
    void close(StreamId id) {
        if (unconcluded.remove(id) != null) {
            conclude(id, true);
        }
    }

    /** Concludes the logs that have been silent for long enough at {@code now}. */
    void concludeSilent(long now) {
        for (Iterator<Map.Entry<StreamId, Unconcluded>> all =
                        unconcluded.entrySet().iterator();
                all.hasNext(); ) {
            Map.Entry<StreamId, Unconcluded> log = all.next();
            long silence = now - log.getValue().lastWritten;
            if (silence >= log.getValue().patience) {
                if (conclude(log.getKey(), silence >= DAMAGE_PATIENCE_MILLIS)) {
                    all.remove();
                } else {
                    log.getValue().patience = DAMAGE_PATIENCE_MILLIS;
                }
            }
        }
    }

    private boolean conclude(StreamId id, boolean damageToo) {
        Resident resident = resident(id, tally.nextOffset());
        boolean finished = !resident.stream.conclude(damageToo);
        if (resident.stream.isRevised()) {
            resident.journal.snapshot(resident.stream, tally.time());
        }
        if (finished) {
            resident.unconcluded = null;
            list.markConcluded(id);
            // The position was known from this log's journal, which is no longer read at start-up.
            tally.save();
        }
        return finished;
    }

    private Resident resident(StreamId id, long offset) {
        if (last != null && last.stream.id().equals(id)) {
            return last;
        }
        flush();
        Resident resident = residents.get(id);
        if (resident == null) {
            Journal journal = new Journal(blocks, id);
            StateReader state = journal.readSnapshot(tally.time());
            if (state == null) {
                resident = new Resident(new LogStream(id, offset, prefixes, repeats, recorder), journal);
            } else {
                resident = new Resident(LogStream.load(id, state, prefixes, repeats, recorder), journal);
                journal.readPages(resident.stream::replay);
            }
            residents.put(id, resident);
            reweigh(resident);
        }
        last = resident;
        return resident;
    }

    /** Makes room by dropping the logs that were used longest ago, but never the one in use. */
    private void reweigh(Resident resident) {
        residentBytes += resident.journal.weight() - resident.weight;
        resident.weight = resident.journal.weight();
        while (residentBytes > RESIDENT_BYTES && residents.size() > 1) {
            Iterator<Resident> oldest = residents.values().iterator();
            residentBytes -= oldest.next().weight;
            oldest.remove();
        }
    }
}
