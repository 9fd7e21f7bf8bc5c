package dev.kerneltap.streams.internals.ledger;

import static java.util.Objects.requireNonNull;

import dev.kerneltap.call.Signature;
import dev.kerneltap.call.SizeClass;
import dev.kerneltap.definition.Fingerprint;
import dev.kerneltap.log.StateWriter;
import dev.kerneltap.streams.internals.state.StoredFormat;
import dev.kerneltap.streams.internals.state.TextKeyedStore;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a task's key-value store, and the cap that bounds it. A key is text: a letter for its kind, then
 *
 * <ul>
 *   <li>{@code R} and a signature's id: its row. Deleted when its count returns to zero, as are the next two.
 *   <li>{@code S} and the id: the signature.
 *   <li>{@code C} and a hash: a size class that has had its row past the cap.
 *   <li>{@code A} and an API: how many rows it has. {@code N} alone: how many there are in all.
 * </ul>
 *
 * <p>The first stage keeps its tally under {@code T} and its unconcluded logs under {@code U}.
 */
final class LedgerStore {
    private static final StoredFormat SIGNATURE = new StoredFormat("signature", 1);
    private static final StoredFormat SIZE_CLASS = new StoredFormat("size class", 1);
    private static final StoredFormat NUMBER = new StoredFormat("number of rows", 1);

    /** Size classes can double an API's rows. */
    private static final int CAPS_WITH_SIZE_CLASSES = 2;

    /** Logs can invent API names, so all rows together are bounded too. */
    private static final int CAPS_IN_ALL = 25;

    private static final int MIN_ROWS_IN_ALL = 10_000;

    private final TextKeyedStore store;
    private final long cap;

    /** The numbers of rows that have changed since they were stored, by key. */
    private final Map<String, Long> numbers = new HashMap<>();

    LedgerStore(TextKeyedStore store, int cap) {
        this.store = store;
        this.cap = cap;
    }

    @Nullable
    LedgerRow row(String id) {
        byte[] stored = store.get("R" + id);
        return stored == null ? null : LedgerRow.of(stored);
    }

    void putRow(String id, LedgerRow row) {
        store.put("R" + id, row.toBytes());
    }

    Signature signature(String id) {
        return Signature.load(SIGNATURE.reader(requireNonNull(store.get("S" + id))));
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
        if (row.forSizeClass) {
            String sizeClass = sizeClass(signature);
            if (store.get(sizeClass) != null) {
                return null;
            }
            store.put(sizeClass, SIZE_CLASS.writer().toBytes());
        }
        StateWriter stored = SIGNATURE.writer();
        signature.save(stored);
        store.put("S" + id, stored.toBytes());
        add(api, 1);
        add("N", 1);
        return row;
    }

    void remove(String id, Signature signature, LedgerRow row) {
        store.put("R" + id, null);
        store.put("S" + id, null);
        if (row.forSizeClass) {
            store.put(sizeClass(signature), null);
        }
        add("A" + signature.api(), -1);
        add("N", -1);
    }

    /** The rows of one of {@code slices} parts, by id. The first byte of an id says which part has it. */
    Map<String, LedgerRow> slice(int slice, int slices) {
        Map<String, LedgerRow> rows = new LinkedHashMap<>();
        store.scan(
                rowPrefix(256 * slice / slices),
                rowPrefix(256 * (slice + 1) / slices - 1),
                (key, row) -> rows.put(key.substring(1), LedgerRow.of(row)));
        return rows;
    }

    /** Completes the store after {@link #admit} and {@link #remove}. */
    void saveNumbers() {
        numbers.forEach((key, number) -> store.put(
                key, number == 0 ? null : NUMBER.writer().writeLong(number).toBytes()));
        numbers.clear();
    }

    private long number(String key) {
        Long changed = numbers.get(key);
        if (changed != null) {
            return changed;
        }
        byte[] stored = store.get(key);
        return stored == null ? 0 : NUMBER.reader(stored).readLong();
    }

    private void add(String key, int change) {
        numbers.put(key, number(key) + change);
    }

    private static String sizeClass(Signature signature) {
        return "C" + new Fingerprint().add(SizeClass.of(signature.call())).hex();
    }

    private static String rowPrefix(int firstByte) {
        return "R" + HexFormat.of().toHexDigits((byte) firstByte);
    }
}
