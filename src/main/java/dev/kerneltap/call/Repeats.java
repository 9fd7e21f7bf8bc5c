package dev.kerneltap.call;

import dev.kerneltap.log.Ahead;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The text of recent blocks, with what parsing it gave. Every layer of a model logs the same text, and every step the
 * same but for its sizes. Comparing it is far quicker than parsing it. The logs of one thread can share this. It holds
 * about a thousand blocks of at most 12 KiB each.
 */
public final class Repeats {
    private static final int HASHES = 64;
    private static final int BLOCKS_A_HASH = 4;

    /** Enough for the header and the shapes of two tensors. */
    private static final int HASHED_BYTES = 512;

    /** {@code text} is {@code lines} whole lines, from a header up to the next one, which follows a rule. */
    @SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
    record Entry(byte[] text, int lines, long loggedAt, Forms.Form form, byte[] call) {}

    private final Forms forms = new Forms();
    private final CRC32C hash = new CRC32C();

    /** For each hash, the latest entries first. */
    private final @Nullable Entry[] entries = new Entry[HASHES * BLOCKS_A_HASH];

    Forms forms() {
        return forms;
    }

    /** The entry whose very text is ahead. */
    @Nullable
    Entry find(Ahead ahead) {
        int from = ahead.position();
        int first = firstSlot(ahead, from);
        for (int slot = first; slot < first + BLOCKS_A_HASH; slot++) {
            Entry entry = entries[slot];
            if (entry != null
                    && entry.text.length <= ahead.limit() - from
                    && Arrays.equals(ahead.bytes(), from, from + entry.text.length, entry.text, 0, entry.text.length)) {
                return entry;
            }
        }
        return null;
    }

    /** Adds the block that {@code ahead} has just passed. */
    void add(Entry entry, Ahead ahead) {
        int first = firstSlot(ahead, ahead.position() - entry.text.length);
        System.arraycopy(entries, first, entries, first + 1, BLOCKS_A_HASH - 1);
        entries[first] = entry;
    }

    private int firstSlot(Ahead ahead, int from) {
        hash.reset();
        hash.update(ahead.bytes(), from, Math.min(HASHED_BYTES, ahead.limit() - from));
        return (int) (hash.getValue() % HASHES) * BLOCKS_A_HASH;
    }
}
