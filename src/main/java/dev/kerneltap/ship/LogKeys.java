package dev.kerneltap.ship;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.kerneltap.definition.Fingerprint;
import dev.kerneltap.log.resend.FileHead;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gives each file one key, whoever ships it, and each key one file at a time. A key is {@code HOST:PATH} where that is
 * free. Neither tells files apart: two hosts can mount one folder, and pods of two namespaces can have one name. So
 * shippers agree through four kinds of {@link Claims}:
 *
 * <ul>
 *   <li>for a file system, an inode and a start: the generation and the key under which that file is sent;
 *   <li>for the same three: a hash of the first file's whole head, if it had one when it was found;
 *   <li>for a host, a path and a start: the generation and the key again, which outlasts a reboot and a restore from a backup;
 *   <li>for a key: the start of the file that took it. Another file's key gets a suffix, unless it is its successor.
 * </ul>
 *
 * <p>A start is a hash of the namespace and of the file up to the end of its first line with a time. A log that has a
 * position keeps its key, and claims it.
 */
final class LogKeys {
    private static final Pattern UP_TO_A_TIME = Pattern.compile("\\d\\d:\\d\\d:\\d\\d.*+\\r?\\n");

    /** A file of which nothing has been sent. {@code head} is its first bytes. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Found(FollowedLog log, FileStamp stamp, byte[] head, boolean justBegun) {}

    private final Claims claims;
    private final String host;
    private final String namespace;
    private final FileSystemIds fileSystems;

    LogKeys(Claims claims, String host, String namespace, FileSystemIds fileSystems) {
        this.claims = claims;
        this.host = host;
        this.namespace = namespace;
        this.fileSystems = fileSystems;
    }

    /** Whether these first bytes of a file are enough to tell it by. */
    static boolean isTelling(byte[] head) {
        return head.length >= FileHead.SIZE
                || UP_TO_A_TIME.matcher(new String(head, ISO_8859_1)).find();
    }

    /** The key that a file has unless a claim says otherwise. */
    String plainKey(Path file) {
        return host + ":" + file;
    }

    /** A server is known by its host and folder, so all logs of a folder go under those of the first. */
    String keyOf(Path file, Map<Path, String> folders) {
        String folder = folders.get(file.getParent());
        return folder == null ? plainKey(file) : folder + file.getFileName();
    }

    /** What the keys in each folder start with. */
    static Map<Path, String> folders(List<FollowedLog> logs) {
        Map<Path, String> folders = new HashMap<>();
        logs.stream().filter(FollowedLog::isAttached).forEach(log -> noteFolder(log, folders));
        return folders;
    }

    /** Settles the keys of new logs, which are among {@code all}. */
    void choose(List<Found> found, List<FollowedLog> all) throws InterruptedException {
        Map<FollowedLog, String> starts = new LinkedHashMap<>();
        // A file that is still too short is told by its time of writing. It is claimed again once it has grown.
        found.forEach(file -> starts.put(
                file.log(),
                start(
                        file.head(),
                        isTelling(file.head()) ? "" : file.stamp().modified().toString())));
        tellFromFormerFiles(found, starts);
        List<FollowedLog> known =
                all.stream().filter(log -> !starts.containsKey(log)).toList();
        Map<Path, String> folders = folders(known);
        List<Found> unclaimed = new ArrayList<>();
        for (Found file : found) {
            FollowedLog log = file.log();
            String start = requireNonNull(starts.get(log));
            if (adopt(log, claims.get(byInode(log, start)), known)
                    || adopt(log, claims.get(byPath(log, start)), known)) {
                noteFolder(log, folders);
            } else if (log.generation() == 0 && log.passesOnItsKey()) {
                unclaimed.add(file);
            }
        }
        takeKeys(unclaimed, starts, folders);
        claimFiles(starts);
        for (FollowedLog log : starts.keySet()) {
            adopt(log, claims.get(byInode(log, requireNonNull(starts.get(log)))), known);
        }
    }

    /** A deleted file's inode can go to one that starts in the same second. That one's start then takes in its whole head. */
    private void tellFromFormerFiles(List<Found> found, Map<FollowedLog, String> starts) throws InterruptedException {
        List<Found> whole = found.stream()
                .filter(file -> file.head().length >= FileHead.SIZE)
                .toList();
        Function<Found, String> name = file -> byInode(file.log(), requireNonNull(starts.get(file.log()))) + " head";
        Function<Found, String> head = file ->
                "0 " + new Fingerprint().add(FileHead.header(file.head())).hex();
        claims.claim(whole.stream().collect(Collectors.toMap(name, head, (first, link) -> first)));
        for (Found file : whole) {
            String first = claims.get(name.apply(file));
            if (first != null && !first.equals(head.apply(file))) {
                starts.put(file.log(), start(file.head(), head.apply(file)));
            }
        }
    }

    /** Claims the keys of logs that are being sent, once their files can be told by their start. */
    void confirm(List<FollowedLog> logs) throws InterruptedException {
        Map<FollowedLog, String> starts = new LinkedHashMap<>();
        Map<String, String> owners = new HashMap<>();
        for (FollowedLog log : logs) {
            if (!log.claimed && log.wanted && log.isAttached() && log.isWhole() && isTelling(log.head())) {
                starts.put(log, start(log.head(), ""));
                owners.put(ownerOf(log.key()), "0 " + starts.get(log));
            }
        }
        if (!starts.isEmpty()) {
            claims.claim(owners);
            claimFiles(starts);
            starts.keySet().forEach(log -> log.claimed = true);
        }
    }

    private void takeKeys(List<Found> files, Map<FollowedLog, String> starts, Map<Path, String> folders)
            throws InterruptedException {
        Map<String, String> owners = new HashMap<>();
        for (Found file : files) {
            FollowedLog log = file.log();
            log.rename(keyOf(log.origin(), folders), 0);
            // A key that has a partition and no owner is that of an earlier release's log.
            if (!file.justBegun() || claims.get(log.key()) == null) {
                owners.put(ownerOf(log.key()), "0 " + starts.get(log));
            }
        }
        claims.claim(owners);
        for (Found file : files) {
            FollowedLog log = file.log();
            String start = requireNonNull(starts.get(log));
            if (!claims.areShared()) {
                log.rename(namespace.isEmpty() ? log.key() : log.key() + "#" + namespace, 0);
            } else if (!("0 " + start).equals(claims.get(ownerOf(log.key())))) {
                log.rename(log.key() + "#" + start.substring(0, 8), 0);
            }
        }
    }

    private void claimFiles(Map<FollowedLog, String> starts) throws InterruptedException {
        Map<String, String> files = new LinkedHashMap<>();
        starts.forEach((log, start) -> {
            files.put(byInode(log, start), log.generation() + " " + log.key());
            files.put(byPath(log, start), log.generation() + " " + log.key());
        });
        claims.claim(files);
    }

    /** A file that starts as the one that it overwrote has that one's claims, and does not take them over. */
    private static boolean adopt(FollowedLog log, @Nullable String claim, List<FollowedLog> known) {
        if (claim == null) {
            return false;
        }
        long generation = Long.parseLong(claim.substring(0, claim.indexOf(' ')));
        String key = claim.substring(claim.indexOf(' ') + 1);
        boolean isAnothers = (key.equals(log.key()) && generation < log.generation())
                || known.stream().anyMatch(other -> other.key().equals(key) && other.generation() == generation);
        if (!isAnothers) {
            log.rename(key, generation);
        }
        return !isAnothers;
    }

    private static void noteFolder(FollowedLog log, Map<Path, String> folders) {
        if (log.passesOnItsKey()) {
            folders.putIfAbsent(
                    log.origin().getParent(), log.key().substring(0, log.key().lastIndexOf(File.separatorChar) + 1));
        }
    }

    private String start(byte[] head, String more) {
        String text = new String(head, 0, Math.min(head.length, FileHead.SIZE), ISO_8859_1);
        Matcher time = UP_TO_A_TIME.matcher(text);
        return new Fingerprint()
                .add(namespace)
                .add(time.find() ? text.substring(0, time.end()) : text)
                .add(more)
                .hex();
    }

    private String byInode(FollowedLog log, String start) {
        return "files@" + fileSystems.of(log.name(), log.identity()) + ":" + FileStamp.inodeOf(log.identity()) + " "
                + start;
    }

    private String byPath(FollowedLog log, String start) {
        return "keys@" + plainKey(log.origin()) + " " + start;
    }

    private static String ownerOf(String key) {
        return "keys@" + key;
    }
}
