package dev.kerneltap.call;

import dev.kerneltap.log.Ahead;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The text of the last few calls of each API, with what parsing it gave. Every layer of a model logs the same text, and
 * comparing it is far quicker than parsing it. It holds at most 4 MiB, and the logs of one thread can share it.
 */
public final class Repeats {
    static final int MAX_TEXT = 4096;

    private static final int APIS = 64;
    private static final int CALLS_AN_API = 12;

    /** {@code text} is {@code lines} whole lines, from after a header up to and including {@code Output value:}. */
    @SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
    record Entry(byte[] text, int lines, byte[] call, String self) {}

    /** For each hash of an API's name, the latest entries first. */
    private final @Nullable Entry[] entries = new Entry[APIS * CALLS_AN_API];

    /** The entry for the text ahead of {@code opened}, a block that has only its header. */
    @Nullable
    Entry find(Block opened, Ahead ahead) {
        int from = ahead.position();
        int first = firstSlot(opened.apiHash());
        for (int slot = first; slot < first + CALLS_AN_API; slot++) {
            Entry entry = entries[slot];
            if (entry != null
                    && entry.text.length <= ahead.limit() - from
                    && Arrays.equals(ahead.bytes(), from, from + entry.text.length, entry.text, 0, entry.text.length)
                    && opened.isStartOf(entry.call)) {
                return entry;
            }
        }
        return null;
    }

    void add(int apiHash, Entry entry) {
        int first = firstSlot(apiHash);
        System.arraycopy(entries, first, entries, first + 1, CALLS_AN_API - 1);
        entries[first] = entry;
    }

    private static int firstSlot(int apiHash) {
        return Math.floorMod(apiHash, APIS) * CALLS_AN_API;
    }
}
