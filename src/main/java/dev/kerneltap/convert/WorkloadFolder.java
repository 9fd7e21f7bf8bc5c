package dev.kerneltap.convert;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.kerneltap.connect.SinkState;
import dev.kerneltap.failure.Failure;
import dev.kerneltap.workload.WorkloadLine;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The JSONL files of one run. They are written under hidden names and get their real names only at {@link #commit}, so a
 * run that fails leaves the files of the run before as they were. Files of other names are left alone, and
 * one that kerneltap did not write is never replaced.
 */
public final class WorkloadFolder implements Closeable {
    private static final int MAX_OPEN = 256;
    private static final int BUFFER = 1 << 16;

    private static final String OWN_START = "{\"definition\": ";
    private static final String BEFORE_UUID = ", \"workload\": {\"uuid\": \"";

    /** Version 5, where other tools draw random ones, of version 4. */
    private static final Pattern OWN_UUID = Pattern.compile("(\\p{XDigit}{8}-\\p{XDigit}{4}-5[-\\p{XDigit}]{21})\"");

    private static final String OWN_ENDING = "\"solution\": null, \"evaluation\": null}";

    /** 24 MiB, which counts the lines of 786,432 workloads. */
    private static final int COUNTED_ON_HEAP = 20;

    private final Path folder;
    private final String run = Long.toHexString(System.nanoTime());
    private final Map<String, Path> pending = new HashMap<>();
    private final Map<String, OutputStream> open = new LinkedHashMap<>();
    private final Thread onInterrupt = new Thread(this::discard);
    private final LineCounts lineCounts = new LineCounts(COUNTED_ON_HEAP, this::hiddenFile);

    /** The stems whose lines have all been removed. A file that an earlier run left under one is deleted. */
    private final Set<String> emptied = new HashSet<>();

    private int hiddenFiles;

    public WorkloadFolder(Path folder) throws IOException {
        this.folder = folder;
        try {
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder);
            }
        } catch (AccessDeniedException e) {
            throw e;
        } catch (FileSystemException e) {
            String reason = e.getReason() == null ? "a file has that name" : e.getReason();
            throw Failure.usage("cannot make the folder " + folder + " (" + reason + "); choose another --output-dir");
        }
        if (Files.exists(folder.resolve(SinkState.FOLDER))
                && !SinkState.read(folder).files().isEmpty()) {
            throw Failure.of("the files in " + folder + " are those of 'up' or a sink; choose another --output-dir");
        }
        Runtime.getRuntime().addShutdownHook(onInterrupt);
    }

    /** The stream for {@code <stem>.jsonl}, valid until the next call. */
    OutputStream file(String stem) throws IOException {
        OutputStream out = open.get(stem);
        if (out == null) {
            if (open.size() == MAX_OPEN) {
                Iterator<OutputStream> oldest = open.values().iterator();
                oldest.next().close();
                oldest.remove();
            }
            out = new BufferedOutputStream(reopen(stem), BUFFER);
            open.put(stem, out);
        }
        return out;
    }

    private synchronized OutputStream reopen(String stem) throws IOException {
        Path file = pending.computeIfAbsent(stem, key -> hiddenFile());
        return new FileOutputStream(file.toFile(), true);
    }

    private Path hiddenFile() {
        return folder.resolve(".kerneltap-" + run + "-" + hiddenFiles++ + ".tmp");
    }

    /** Counts a call of the line's workload, and returns how many came before it. */
    long countLine(WorkloadLine line) throws IOException {
        return lineCounts.next(line.id());
    }

    long timesCounted(WorkloadLine line) throws IOException {
        return lineCounts.get(line.id());
    }

    /** Takes the lines with these uuids out of a file of this run. */
    synchronized void remove(String stem, Set<String> uuids) throws IOException {
        closeFiles();
        Path whole = requireNonNull(pending.remove(stem));
        try (BufferedReader lines = Files.newBufferedReader(whole, ISO_8859_1)) {
            for (String line; (line = lines.readLine()) != null; ) {
                if (!uuids.contains(uuidOf(line))) {
                    file(stem).write((line + "\n").getBytes(ISO_8859_1));
                }
            }
        } finally {
            Files.delete(whole);
        }
        if (!pending.containsKey(stem)) {
            emptied.add(stem);
        }
    }

    /** Empty if kerneltap did not write the line. */
    private static String uuidOf(String line) {
        int before = line.startsWith(OWN_START) && line.endsWith(OWN_ENDING) ? line.indexOf(BEFORE_UUID) : -1;
        Matcher own = before < 0 ? null : OWN_UUID.matcher(line).region(before + BEFORE_UUID.length(), line.length());
        return own != null && own.lookingAt() ? own.group(1) : "";
    }

    /** Whether there is a file that holds anything but kerneltap's lines. */
    private static boolean isForeign(Path file) throws IOException {
        if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
            return Files.exists(file, NOFOLLOW_LINKS);
        }
        try (Stream<String> lines = Files.lines(file, ISO_8859_1)) {
            return lines.anyMatch(line -> uuidOf(line).isEmpty());
        }
    }

    private Path target(String stem) {
        return folder.resolve(stem + ".jsonl");
    }

    int fileCount() {
        return pending.size();
    }

    /** Gives every file its real name, or none if a name is taken by a file that kerneltap did not write. */
    public synchronized void commit() throws IOException {
        closeFiles();
        for (String stem : pending.keySet()) {
            if (isForeign(target(stem))) {
                throw Failure.of(
                        target(stem)
                                + " was not written by kerneltap, or has been added to, so no file was replaced; move it away, or choose another --output-dir");
            }
        }
        for (String stem : emptied) {
            if (!isForeign(target(stem))) {
                Files.deleteIfExists(target(stem));
            }
        }
        Map<String, Path> placed = new HashMap<>();
        for (Map.Entry<String, Path> file : pending.entrySet()) {
            Path target = target(file.getKey());
            Path namesake = placed.put(file.getKey().toLowerCase(Locale.ROOT), target);
            if (namesake != null && Files.exists(target) && Files.isSameFile(namesake, target)) {
                // The file system ignores case, so the two names share a file.
                try (OutputStream shared = new FileOutputStream(target.toFile(), true)) {
                    Files.copy(file.getValue(), shared);
                }
            } else {
                Files.move(file.getValue(), target, StandardCopyOption.ATOMIC_MOVE);
            }
        }
    }

    /** Deletes whatever was not committed. */
    @Override
    public void close() throws IOException {
        try (lineCounts) {
            closeFiles();
        } finally {
            discard();
            try {
                Runtime.getRuntime().removeShutdownHook(onInterrupt);
            } catch (IllegalStateException stopping) {
                // The hook is running, and does the same.
            }
        }
    }

    private void closeFiles() throws IOException {
        for (Iterator<OutputStream> streams = open.values().iterator(); streams.hasNext(); ) {
            OutputStream stream = streams.next();
            streams.remove();
            stream.close();
        }
    }

    private synchronized void discard() {
        pending.values().forEach(file -> file.toFile().delete());
    }
}
