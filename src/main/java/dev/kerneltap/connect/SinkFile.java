package dev.kerneltap.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.kerneltap.disk.DurableFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/**
 * One JSONL file: the lines that it should have, and what is on disk under its name. Lines are in the order of their
 * uuids, so the bytes do not depend on the order in which records arrived. An absent file and an empty one are the same
 * to it.
 */
final class SinkFile {
    /** The definition's name comes before the uuid, but as a JSON string it cannot hold a bare quote. */
    private static final Pattern UUID = Pattern.compile("\"workload\": ?\\{\"uuid\": ?\"([0-9a-f-]{36})\"");

    private static final String NOTHING = checksum(0, new CRC32C());
    private static final String NOT_A_FILE = "not a file";

    private final Path path;
    private final Map<String, byte[]> lines = new TreeMap<>();

    /** The checksums under which what is on disk is this sink's work. */
    private List<String> ours;

    private String stamp = "";
    private String onDisk = NOTHING;
    private boolean changed = true;
    private boolean blocked;

    SinkFile(Path outputDir, String stem, List<String> ours) {
        this.path = path(outputDir, stem);
        this.ours = ours;
    }

    static Path path(Path outputDir, String stem) {
        return outputDir.resolve(stem + ".jsonl");
    }

    /** Takes the lines from disk. False if the file is not as the sink left it, so that the topic must refill it. */
    boolean load() throws IOException {
        look();
        if (!ours.contains(onDisk)) {
            return false;
        }
        for (String line : onDisk.equals(NOTHING) ? List.<String>of() : Files.readAllLines(path, UTF_8)) {
            Matcher uuid = UUID.matcher(line);
            if (!uuid.find()) {
                throw new IllegalStateException("the sink wrote a line with no uuid to " + path);
            }
            lines.put(uuid.group(1), (line + "\n").getBytes(UTF_8));
        }
        return true;
    }

    boolean has(String uuid) {
        return lines.containsKey(uuid);
    }

    void put(String uuid, byte[] line) {
        changed |= lines.put(uuid, line) == null;
    }

    void remove(String uuid) {
        changed |= lines.remove(uuid) != null;
    }

    boolean isEmpty() {
        return lines.isEmpty();
    }

    /**
     * Whether the file needs {@link #write}. If so, {@link #entry()} now claims both the old content and the new, and
     * must be saved first.
     *
     * @param leftover the checksums of what the sink wrote under this name for a former source
     */
    boolean prepare(List<String> leftover) throws IOException {
        changed |= look();
        if (!changed) {
            return false;
        }
        CRC32C crc = new CRC32C();
        lines.values().forEach(crc::update);
        String wanted =
                checksum(lines.values().stream().mapToLong(line -> line.length).sum(), crc);
        boolean right = onDisk.equals(wanted);
        blocked = !right && !onDisk.equals(NOTHING) && !ours.contains(onDisk) && !leftover.contains(onDisk);
        changed = !right && !blocked;
        List<String> claimed = new ArrayList<>(List.of(wanted));
        // Neither a leftover nor a file that has vanished is claimed: a restart must not take it for up to date.
        if (changed && (ours.isEmpty() ? onDisk.equals(NOTHING) : ours.contains(onDisk))) {
            claimed.add(onDisk);
        }
        ours = List.copyOf(claimed);
        return changed;
    }

    void write(Path temporary) throws IOException {
        if (lines.isEmpty()) {
            DurableFiles.delete(path);
        } else {
            ByteArrayOutputStream content = new ByteArrayOutputStream();
            lines.values().forEach(content::writeBytes);
            DurableFiles.replace(path, content.toByteArray(), temporary);
        }
        look();
        ours = List.of(ours.get(0));
        changed = !ours.contains(onDisk);
    }

    SinkState.Entry entry() {
        return new SinkState.Entry(lines.size(), ours, blocked);
    }

    /** Brings {@code onDisk} up to date, and tells whether it changed. Reads the file only if it was touched. */
    private boolean look() throws IOException {
        String before = onDisk;
        try {
            BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
            String now = file.fileKey() + " " + file.size() + " " + file.lastModifiedTime();
            if (!now.equals(stamp)) {
                onDisk = file.isRegularFile() ? checksumOf(path) : NOT_A_FILE;
                stamp = now;
            }
        } catch (NoSuchFileException absent) {
            onDisk = NOTHING;
            stamp = "";
        }
        return !onDisk.equals(before);
    }

    private static String checksumOf(Path file) throws IOException {
        CRC32C crc = new CRC32C();
        try (InputStream content = new CheckedInputStream(Files.newInputStream(file), crc)) {
            return checksum(content.transferTo(OutputStream.nullOutputStream()), crc);
        }
    }

    private static String checksum(long size, CRC32C crc) {
        return size + ":" + HexFormat.of().toHexDigits((int) crc.getValue());
    }
}
