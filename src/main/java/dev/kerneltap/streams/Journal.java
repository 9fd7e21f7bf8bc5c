package dev.kerneltap.streams;

import static java.util.Objects.requireNonNull;

import dev.kerneltap.log.Delivery;
import dev.kerneltap.log.StateReader;
import dev.kerneltap.log.StateWriter;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.Consumer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.jspecify.annotations.Nullable;

/**
 * One log's state in the window store: a snapshot, and pages of the deliveries that came after it.
 *
 * <p>Streams may commit after any record and gives no notice, so every record must be stored. A snapshot for each line
 * would cost the size of the state each time. A page costs about a line, and a snapshot is taken only once the pages
 * outweigh it, so the work stays linear however long a block is. A few bare lines that carry nothing, which half of
 * them do, may wait for the next that does: see {@link LogStreams} for why losing them loses nothing.
 *
 * <p>A key is an index, a kind and the log's digest. All of a log's entries are in the window of the day on which it
 * was last written, and those of the day before are deleted. The store expires a log that is silent for
 * {@link #RETENTION}.
 */
final class Journal {
    static final Duration WINDOW = Duration.ofDays(1);
    static final Duration RETENTION = Duration.ofDays(31);

    /** The most lines in a row that may wait to be stored. */
    static final int MAX_WAITING = 16;

    private static final long WINDOW_MILLIS = WINDOW.toMillis();
    private static final byte SNAPSHOT = 'S';
    private static final byte PAGE = 'P';

    /** Keeps every changelog record well below the broker's limit, whatever the size of the state. */
    private static final int PART_BYTES = 512 * 1024;

    private static final int PAGE_BYTES = 512;
    private static final int MIN_PAGES_BYTES = 8 * 1024;

    private final WindowStore<Bytes, byte[]> store;
    private final byte[] digest;
    private final StateWriter page = new StateWriter();
    private Bytes pageKey;
    private long window = -1;

    /** Counts snapshots. Page keys are reused, and a page with another epoch is left over from an earlier one. */
    private long epoch;

    private int waiting;
    private int parts;
    private int pages;
    private int snapshotBytes;
    private int pagesBytes;
    private long offset = -1;
    private long time;

    Journal(WindowStore<Bytes, byte[]> store, StreamId id) {
        this.store = store;
        this.digest = id.digest();
        this.pageKey = key(PAGE, 0);
    }

    /** The offset on {@code logs} of the last record that was stored. */
    long offset() {
        return offset;
    }

    /** That record's stream time. */
    long time() {
        return time;
    }

    /** An estimate of the memory that the log takes. */
    int weight() {
        return 4096 + 2 * snapshotBytes + Math.max(MIN_PAGES_BYTES, pagesBytes);
    }

    /** The stored state, or null if the log is new. */
    @Nullable
    StateReader readSnapshot(long now) {
        long from = Math.max(0, now - RETENTION.toMillis() - WINDOW_MILLIS);
        KeyValue<Long, byte[]> latest = null;
        try (WindowStoreIterator<byte[]> windows = store.fetch(key(SNAPSHOT, 0), from, Long.MAX_VALUE)) {
            while (windows.hasNext()) {
                latest = windows.next();
            }
        }
        if (latest == null) {
            return null;
        }
        window = latest.key;
        StateReader first = StoredFormat.reader(latest.value);
        epoch = first.readLong();
        offset = first.readLong();
        time = first.readLong();
        parts = first.readInt();
        StateWriter state = new StateWriter().append(first.readBytes());
        for (int part = 1; part < parts; part++) {
            state.append(StoredFormat.reader(requireNonNull(store.fetch(key(SNAPSHOT, part), window)))
                    .readBytes());
        }
        snapshotBytes = state.size();
        return new StateReader(state.toBytes());
    }

    /** Passes on the deliveries that came after the snapshot. */
    void readPages(Consumer<Delivery> replay) {
        for (byte[] stored; (stored = store.fetch(key(PAGE, pages), window)) != null; pages++) {
            StateReader in = StoredFormat.reader(stored);
            if (in.readLong() != epoch) {
                return;
            }
            pagesBytes += stored.length;
            while (in.hasMore()) {
                offset += in.readLong();
                time += in.readLong();
                replay.accept(Delivery.load(in));
            }
        }
    }

    /** Stores {@code delivery}, which {@code stream} has just read from the record at {@code at}. */
    void append(LogStream stream, Delivery delivery, long at, long now, boolean mayWait) {
        if (stream.isRevised()
                || window < now - now % WINDOW_MILLIS
                || delivery.size() > PART_BYTES
                || pagesBytes + delivery.size() > Math.max(MIN_PAGES_BYTES, snapshotBytes)) {
            offset = at;
            time = now;
            snapshot(stream, now);
            return;
        }
        if (page.size() == 0 || (page.size() >= PAGE_BYTES && waiting == 0)) {
            StoredFormat.start(page).writeLong(epoch);
            pageKey = key(PAGE, pages++);
        }
        int before = page.size();
        delivery.save(page.writeLong(at - offset).writeLong(now - time));
        offset = at;
        time = now;
        pagesBytes += page.size() - before;
        if (++waiting > MAX_WAITING || !mayWait) {
            flush();
        }
    }

    /** Stores the lines that are waiting. */
    void flush() {
        if (waiting > 0) {
            waiting = 0;
            store.put(pageKey, page.toBytes(), window);
        }
    }

    void snapshot(LogStream stream, long now) {
        if (window < now - now % WINDOW_MILLIS) {
            deleteFrom(SNAPSHOT, 0);
            deleteFrom(PAGE, 0);
            window = now - now % WINDOW_MILLIS;
        }
        StateWriter state = new StateWriter();
        stream.save(state);
        byte[] bytes = state.toBytes();
        int partsBefore = parts;
        parts = bytes.length / PART_BYTES + 1;
        epoch++;
        for (int part = 0; part < parts; part++) {
            StateWriter value = StoredFormat.writer();
            if (part == 0) {
                value.writeLong(epoch).writeLong(offset).writeLong(time).writeLong(parts);
            }
            value.writeBytes(bytes, part * PART_BYTES, Math.min(bytes.length, (part + 1) * PART_BYTES));
            store.put(key(SNAPSHOT, part), value.toBytes(), window);
        }
        if (parts < partsBefore) {
            deleteFrom(SNAPSHOT, parts);
        }
        snapshotBytes = bytes.length;
        page.clear();
        waiting = 0;
        pages = 0;
        pagesBytes = 0;
    }

    private void deleteFrom(byte kind, int first) {
        for (int index = first; window >= 0 && store.fetch(key(kind, index), window) != null; index++) {
            store.put(key(kind, index), null, window);
        }
    }

    /** What differs most comes first, so that the cache's comparisons end early. */
    private Bytes key(byte kind, int index) {
        return Bytes.wrap(ByteBuffer.allocate(digest.length + 1 + Integer.BYTES)
                .putInt(Integer.reverseBytes(index))
                .put(kind)
                .put(digest)
                .array());
    }
}
