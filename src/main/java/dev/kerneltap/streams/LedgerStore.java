package dev.kerneltap.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.kerneltap.call.Signature;
import dev.kerneltap.call.SizeClass;
import dev.kerneltap.definition.Fingerprint;
import dev.kerneltap.log.StateReader;
import dev.kerneltap.log.StateWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a task's key-value store, and the cap that bounds it. A key is text: a letter for its kind, then
 *
 * <ul>
 *   <li>{@code R} and a signature's id: its row. Deleted when its count returns to zero, as are the next two.
 *   <li>{@code S} and the id: the signature.
 *   <li>{@code C} and a hash: a size class that has had its row past the cap.
 *   <li>{@code A} and an API: how many rows it has. {@code N} alone: how many there are in all.
 *   <li>{@code U} and a log's digest: a log that is yet to be concluded. Deleted seconds after it falls silent.
 *   <li>{@code T} alone: the tally.
 * </ul>
 */
final class LedgerStore {
    /** Rows are scanned in this many slices, by the first byte of their id. */
    static final int SLICES = 256;

    /** Size classes can double an API's rows. */
    private static final int CAPS_WITH_SIZE_CLASSES = 2;

    /** Logs can invent API names, so all rows together are bounded too. */
    private static final int CAPS_IN_ALL = 25;

    private static final int MIN_ROWS_IN_ALL = 10_000;
    private static final StringSerializer TEXT = new StringSerializer();

    private final KeyValueStore<Bytes, byte[]> store;
    private final long cap;

    /** The numbers of rows that have changed since they were stored, by key. */
    private final Map<String, Long> numbers = new HashMap<>();

    LedgerStore(KeyValueStore<Bytes, byte[]> store, int cap) {
        this.store = store;
        this.cap = cap;
    }

    @Nullable
    LedgerRow row(String id) {
        byte[] stored = store.get(key("R" + id));
        return stored == null ? null : LedgerRow.of(stored);
    }

    void putRow(String id, LedgerRow row) {
        store.put(key("R" + id), row.toBytes());
    }

    Signature signature(String id) {
        return Signature.load(requireNonNull(read("S" + id)));
    }

    /** Makes room for a new signature and returns its empty row, or null if the cap turns it away. */
    @Nullable
    LedgerRow admit(String id, Signature signature) {
        String api = "A" + signature.api();
        long rows = number(api);
        if (rows >= CAPS_WITH_SIZE_CLASSES * cap || number("N") >= Math.max(MIN_ROWS_IN_ALL, CAPS_IN_ALL * cap)) {
            return null;
        }
        LedgerRow row = new LedgerRow();
        row.forSizeClass = rows >= cap;
        if (row.forSizeClass
                && store.putIfAbsent(sizeClass(signature), StoredFormat.writer().toBytes()) != null) {
            return null;
        }
        StateWriter stored = StoredFormat.writer();
        signature.save(stored);
        store.put(key("S" + id), stored.toBytes());
        add(api, 1);
        add("N", 1);
        return row;
    }

    void remove(String id, Signature signature, LedgerRow row) {
        store.put(key("R" + id), null);
        store.put(key("S" + id), null);
        if (row.forSizeClass) {
            store.put(sizeClass(signature), null);
        }
        add("A" + signature.api(), -1);
        add("N", -1);
    }

    /** The rows of one slice, by id. */
    Map<String, LedgerRow> slice(int slice) {
        Map<String, LedgerRow> rows = new LinkedHashMap<>();
        scan(
                "R" + HexFormat.of().toHexDigits((byte) slice),
                (key, row) -> rows.put(key.substring(1), LedgerRow.of(row)));
        return rows;
    }

    List<StreamId> unconcluded() {
        List<StreamId> ids = new ArrayList<>();
        scan("U", (key, id) -> ids.add(StreamId.load(StoredFormat.reader(id))));
        return ids;
    }

    void markUnconcluded(StreamId id) {
        store.put(unconcludedKey(id), id.save(StoredFormat.writer()).toBytes());
    }

    void markConcluded(StreamId id) {
        store.put(unconcludedKey(id), null);
    }

    @Nullable
    StateReader tally() {
        return read("T");
    }

    void putTally(StateWriter tally) {
        store.put(key("T"), tally.toBytes());
    }

    private void scan(String prefix, BiConsumer<String, byte[]> action) {
        try (KeyValueIterator<Bytes, byte[]> entries = store.prefixScan(prefix, TEXT)) {
            while (entries.hasNext()) {
                KeyValue<Bytes, byte[]> entry = entries.next();
                action.accept(new String(entry.key.get(), UTF_8), entry.value);
            }
        }
    }

    /** Completes the store after {@link #admit} and {@link #remove}. */
    void saveNumbers() {
        numbers.forEach((key, number) -> store.put(
                key(key),
                number == 0 ? null : StoredFormat.writer().writeLong(number).toBytes()));
        numbers.clear();
    }

    private long number(String key) {
        Long changed = numbers.get(key);
        if (changed != null) {
            return changed;
        }
        StateReader in = read(key);
        return in == null ? 0 : in.readLong();
    }

    private void add(String key, int change) {
        numbers.put(key, number(key) + change);
    }

    private @Nullable StateReader read(String key) {
        byte[] stored = store.get(key(key));
        return stored == null ? null : StoredFormat.reader(stored);
    }

    private static Bytes sizeClass(Signature signature) {
        return key("C" + new Fingerprint().add(SizeClass.of(signature.call())).hex());
    }

    private static Bytes unconcludedKey(StreamId id) {
        return key("U" + HexFormat.of().formatHex(id.digest()));
    }

    private static Bytes key(String text) {
        return Bytes.wrap(text.getBytes(UTF_8));
    }
}
