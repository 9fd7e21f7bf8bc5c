package dev.kerneltap.connect;

import dev.kerneltap.disk.DurableFiles;
import dev.kerneltap.disk.LockFile;
import dev.kerneltap.failure.Failure;
import dev.kerneltap.workload.FileStems;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The output folder, held by one sink. All its lines are also in memory.
 *
 * <p>Invariants, which hold at every instant and so after any crash:
 *
 * <ul>
 *   <li>Every file is whole.
 *   <li>A file whose checksum the saved state claims reflects every record before the saved offsets, and perhaps later
 *       ones, which are harmless to apply again. Any other file sends the offsets back to zero at the next start.
 *   <li>A file is replaced or deleted only if the saved state claims its checksum, or it is empty.
 * </ul>
 */
public final class SinkFolder implements Closeable {
    private final Path root;
    private final String source;
    private final InstantSource clock;
    private final Map<String, SinkFile> files = new TreeMap<>();
    private final Map<String, List<String>> leftovers = new TreeMap<>();
    private final Map<Integer, Long> offsets = new TreeMap<>();

    private LockFile lock;
    private SinkState saved;
    private long skipped;
    private long lastWrite;

    private SinkFolder(Path root, String source, InstantSource clock, LockFile lock) throws IOException {
        this.root = root;
        this.source = source;
        this.clock = clock;
        this.lock = lock;
        this.saved = SinkState.read(root);
        load();
    }

    /** Fails as a sink would on this folder, so that a command can say so before it starts anything. */
    public static void check(Path root) {
        try {
            lock(root).close();
            SinkState.read(root);
        } catch (IOException e) {
            throw unwritable(root, e);
        }
    }

    static SinkFolder open(Path root, String source, InstantSource clock) {
        try {
            LockFile lock = lock(root);
            try {
                return new SinkFolder(root, source, clock, lock);
            } catch (IOException | RuntimeException e) {
                lock.close();
                throw e;
            }
        } catch (IOException e) {
            throw unwritable(root, e);
        }
    }

    boolean has(String stem, String uuid) {
        SinkFile file = files.get(stem);
        return file != null && file.has(uuid);
    }

    void put(String stem, String uuid, byte[] line) {
        files.computeIfAbsent(stem, absent -> new SinkFile(root, stem, List.of()))
                .put(uuid, line);
    }

    void remove(String stem, String uuid) {
        SinkFile file = files.get(stem);
        if (file != null) {
            file.remove(uuid);
        }
    }

    void countSkipped() {
        skipped++;
    }

    /** The offset after the last record that was applied, flushed or not. */
    long position(int partition) {
        return offsets.getOrDefault(partition, 0L);
    }

    void advance(int partition, long nextOffset) {
        offsets.put(partition, nextOffset);
    }

    /** Forgets the records so far, which came from a topic that is no more. Their files stay until replaced. */
    void startOver() {
        saved.files().forEach((stem, entry) -> leftovers.put(stem, entry.checksums()));
        files.clear();
        offsets.clear();
        skipped = 0;
        try {
            save(offsets);
        } catch (IOException e) {
            throw unwritable(root, e);
        }
    }

    Path root() {
        return root;
    }

    SinkState saved() {
        return saved;
    }

    /** Makes the disk agree with the records so far, which also restores whatever was deleted from it. */
    void flush() {
        try {
            if (!lock.isIntact()) {
                lock.close();
                lock = lock(root);
            }
            try {
                writeChanges();
            } catch (NoSuchFileException emptiedMeanwhile) {
                // No offset was saved, and the next flush starts by making the folder again.
                lock.close();
                lock = lock(root);
            }
        } catch (IOException e) {
            throw unwritable(root, e);
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private void load() throws IOException {
        leftovers.putAll(saved.leftovers());
        lastWrite = saved.lastWrite();
        if (!saved.source().equals(source)) {
            startOver();
            return;
        }
        boolean intact = true;
        for (Map.Entry<String, SinkState.Entry> entry : saved.files().entrySet()) {
            if (FileStems.isSafe(entry.getKey())) {
                SinkFile file =
                        new SinkFile(root, entry.getKey(), entry.getValue().checksums());
                files.put(entry.getKey(), file);
                intact &= file.load();
            }
        }
        if (intact) {
            offsets.putAll(saved.offsets());
            skipped = saved.skipped();
        }
        save(offsets);
    }

    private void writeChanges() throws IOException {
        List<SinkFile> stale = new ArrayList<>();
        for (Map.Entry<String, SinkFile> file : files.entrySet()) {
            if (file.getValue().prepare(leftovers.getOrDefault(file.getKey(), List.of()))) {
                stale.add(file.getValue());
            }
        }
        if (!stale.isEmpty()) {
            save(saved.offsets());
            for (SinkFile file : stale) {
                file.write(root.resolve(SinkState.FOLDER).resolve("draft"));
            }
            lastWrite = clock.millis();
        }
        leftovers.keySet().removeIf(files::containsKey);
        files.values().removeIf(SinkFile::isEmpty);
        save(offsets);
    }

    private void save(Map<Integer, Long> reflected) throws IOException {
        Map<String, SinkState.Entry> entries = new TreeMap<>();
        files.forEach((stem, file) -> entries.put(stem, file.entry()));
        SinkState state =
                new SinkState(source, new TreeMap<>(reflected), entries, new TreeMap<>(leftovers), skipped, lastWrite);
        if (!state.equals(saved) || !Files.exists(SinkState.file(root))) {
            state.write(root);
            saved = state;
        }
    }

    private static LockFile lock(Path root) throws IOException {
        return LockFile.tryAcquire(root.resolve(SinkState.FOLDER).resolve("lock"))
                .orElseThrow(() -> Failure.of(
                        "another sink is writing to " + root + "; stop it, or choose another output folder"));
    }

    private static Failure unwritable(Path root, IOException cause) {
        return Failure.of(
                "cannot write to the output folder " + root + " (" + DurableFiles.reason(cause)
                        + "); mend that and start again, and nothing will be lost",
                cause);
    }
}
