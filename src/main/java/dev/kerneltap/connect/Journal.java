package dev.kerneltap.connect;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The changes that one JSONL file lacks: their uuids on the heap, and the new lines in a file. It is never synced nor
 * read after a restart, because the saved offsets stay before its first change and the topic has them all.
 */
final class Journal {
    /** A line to add, on the heap or else at its place in the file; with no length, a line to remove. */
    private static final class Change {
        final int length;
        byte @Nullable [] line;
        long at;

        Change(byte[] line) {
            this.line = line;
            this.length = line.length;
        }
    }

    private static final Change REMOVAL = new Change(new byte[0]);

    private final Path file;
    private final NavigableMap<String, Change> changes = new TreeMap<>();
    private final List<Change> onHeap = new ArrayList<>();
    private long fileSize;
    private int growth;

    Journal(Path file) {
        this.file = file;
    }

    boolean mentions(String uuid) {
        return changes.containsKey(uuid);
    }

    boolean adds(String uuid) {
        return changes.getOrDefault(uuid, REMOVAL) != REMOVAL;
    }

    /** Adds a line that is not there. A uuid stands for its content, so a change and its opposite cancel. */
    void add(String uuid, byte[] line) {
        growth++;
        if (changes.remove(uuid) == null) {
            Change change = new Change(line);
            changes.put(uuid, change);
            onHeap.add(change);
        }
    }

    /** Removes a line that is there. */
    void remove(String uuid) {
        growth--;
        if (changes.remove(uuid) == null) {
            changes.put(uuid, REMOVAL);
        }
    }

    int size() {
        return changes.size();
    }

    /** The lines added, less those removed. */
    int growth() {
        return growth;
    }

    boolean isIntact() {
        return file.toFile().length() == fileSize;
    }

    /** Moves the new lines from the heap to the file. */
    void spill() throws IOException {
        if (!onHeap.isEmpty()) {
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file, CREATE, APPEND))) {
                for (Change change : onHeap) {
                    out.write(requireNonNull(change.line));
                    change.line = null;
                    change.at = fileSize;
                    fileSize += change.length;
                }
            }
            onHeap.clear();
        }
    }

    void clear() throws IOException {
        changes.clear();
        onHeap.clear();
        fileSize = 0;
        growth = 0;
        Files.deleteIfExists(file);
    }

    Changes inOrder() throws IOException {
        return new Changes(fileSize == 0 ? null : FileChannel.open(file));
    }

    /** Goes through the changes in the order of their uuids. */
    final class Changes implements Closeable {
        private final @Nullable FileChannel channel;
        private Map.@Nullable Entry<String, Change> next = changes.firstEntry();

        private Changes(@Nullable FileChannel channel) {
            this.channel = channel;
        }

        /** Writes the new lines up to {@code uuid}, and tells whether a change takes the place of that uuid's line. */
        boolean writeUpTo(String uuid, OutputStream out) throws IOException {
            boolean replaced = false;
            for (; next != null && next.getKey().compareTo(uuid) <= 0; next = changes.higherEntry(next.getKey())) {
                replaced = next.getKey().equals(uuid);
                Change change = next.getValue();
                out.write(change.line != null ? change.line : read(change));
            }
            return replaced;
        }

        private byte[] read(Change change) throws IOException {
            ByteBuffer line = ByteBuffer.allocate(change.length);
            while (line.hasRemaining()) {
                if (requireNonNull(channel).read(line, change.at + line.position()) < 0) {
                    throw new NoSuchFileException(file.toString(), null, "it was cut short");
                }
            }
            return line.array();
        }

        @Override
        public void close() throws IOException {
            if (channel != null) {
                channel.close();
            }
        }
    }
}
