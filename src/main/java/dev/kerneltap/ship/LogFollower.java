package dev.kerneltap.ship;

import dev.kerneltap.failure.Failure;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Sends every byte of a changing set of files once, in rounds.
 *
 * <p>Invariants: a saved position is never ahead of what the broker has acknowledged; a log's key and generation are
 * saved before anything is sent under them; and a log's rest is sent before its successor takes its key.
 */
final class LogFollower implements Closeable {
    /** A rotated file is written to until its process reopens the path, which takes a moment or never happens. */
    private static final long QUIET_MS = 1_000;

    private static final long LONGEST_WAIT_FOR_QUIET_MS = 3_000;

    /** Rotation truncates or deletes a log as soon as its copy is complete. A lookalike that outlasts this is no copy. */
    private static final long COPY_SETTLES_MS = 3_000;

    private static final long LONGEST_COPY_MS = 120_000;
    private static final long SAVE_INTERVAL_MS = 1_000;

    /** Lost logs are remembered for their generation, and in case their volume comes back. */
    private static final int LOST_LOGS_KEPT = 2_000;

    /** A listed file that is not followed yet. */
    private record Waiting(long since, FileStamp stamp, long changedAt) {}

    private final Chunks chunks;
    private final PositionFile positions;
    private final String topicId;
    private final String host;
    private final boolean once;
    private final InstantSource clock;
    private final ReadFaults faults;
    private final Arrivals arrivals;

    private final List<FollowedLog> logs = new ArrayList<>();

    /** The logs asked for in this run. The others keep their position for a later one. */
    private final Set<FollowedLog> wanted = new HashSet<>();

    /** Logs whose file is still to be looked for: all at first, then those that were overwritten. */
    private final Set<FollowedLog> unplaced = new HashSet<>();

    private final Set<FollowedLog> behind = new HashSet<>();
    private final Set<FollowedLog> moved = new HashSet<>();
    private final Map<FollowedLog, Long> lastActive = new HashMap<>();
    private Map<Path, Waiting> waiting = Map.of();
    private long lastSave;
    private boolean unsaved = true;

    /** @param once whether files are taken as they are now, with no waiting for rotation to finish */
    LogFollower(
            Chunks chunks,
            PositionFile positions,
            String topicId,
            String host,
            boolean once,
            InstantSource clock,
            ReadFaults faults) {
        this.chunks = chunks;
        this.positions = positions;
        this.topicId = topicId;
        this.host = host;
        this.once = once;
        this.clock = clock;
        this.faults = faults;
        this.arrivals = new Arrivals(clock.millis());
        positions.positions(topicId).forEach(saved -> logs.add(new FollowedLog(saved)));
        unplaced.addAll(logs);
        // The run before may have stopped between finding a log and choosing its partition.
        positions.positions(topicId).stream()
                .filter(saved -> saved.offset() == 0)
                .forEach(saved -> chunks.expect(new NewLog(saved.key(), 0, false)));
    }

    /**
     * Sends some of what is new, and tells whether another round would have more to do at once.
     *
     * @param listed the absolute paths that were asked for and exist now
     */
    boolean round(Set<Path> listed) throws InterruptedException {
        arrivals.saw(listed);
        behind.clear();
        for (FollowedLog log : logs) {
            if (listed.contains(log.origin()) || listed.contains(log.path())) {
                wanted.add(log);
            }
            followIfReadable(log, listed);
        }
        chunks.flush();
        boolean found = discover(listed);
        if (found || isSaveDue()) {
            save();
        }
        return found || !behind.isEmpty();
    }

    /** Whether nothing is left to do until a file changes. */
    boolean isSteady() {
        return behind.isEmpty() && waiting.isEmpty() && moved.stream().noneMatch(FollowedLog::isAttached);
    }

    /** Where the logs are now, which after a rotation may be outside what is listed. */
    List<Path> paths() {
        return logs.stream()
                .filter(FollowedLog::isAttached)
                .map(FollowedLog::path)
                .toList();
    }

    /** A round for the logs at the {@code changed} paths alone. It tells whether all that happened is that they grew. */
    boolean followGrowth(Set<Path> changed, Set<Path> listed) throws InterruptedException {
        int followed = 0;
        for (FollowedLog log : changed.isEmpty() ? List.<FollowedLog>of() : logs) {
            if (log.isAttached() && changed.contains(log.path())) {
                followIfReadable(log, listed);
                followed += log.isAttached() ? 1 : 0;
            }
        }
        chunks.flush();
        if (isSaveDue()) {
            save();
        }
        return followed == changed.size() && isSteady();
    }

    private boolean isSaveDue() {
        return unsaved && Math.abs(clock.millis() - lastSave) >= SAVE_INTERVAL_MS;
    }

    private void followIfReadable(FollowedLog log, Set<Path> listed) throws InterruptedException {
        unsaved = true;
        try {
            follow(log, listed);
        } catch (NoSuchFileException movedMeanwhile) {
            behind.add(log);
        } catch (IOException | Failure e) {
            faults.unreadable(log.path() == null ? log.origin() : log.path(), e);
        }
    }

    /** Ends each log with a closing record, so that its last call does not wait for more. */
    void closeLogs() throws InterruptedException {
        for (FollowedLog log : logs) {
            if (wanted.contains(log)) {
                if (log.isCut()) {
                    faults.cut(log.path() == null ? log.origin() : log.path());
                }
                log.close(chunks);
            }
        }
        chunks.flush();
    }

    /** Only between rounds, when all that was sent is acknowledged. */
    void save() {
        positions.save(topicId, logs.stream().map(FollowedLog::position).toList());
        lastSave = clock.millis();
        unsaved = false;
    }

    @Override
    public void close() throws IOException {
        for (FollowedLog log : logs) {
            log.detach();
        }
    }

    private void follow(FollowedLog log, Set<Path> listed) throws IOException, InterruptedException {
        if (unplaced.contains(log)) {
            Rotation.find(log, listed, taken());
            unplaced.remove(log);
            if (listed.contains(log.path())) {
                wanted.add(log);
            }
        }
        Path path = log.path();
        if (path == null || !log.isAttached()) {
            return;
        }
        FileStamp stamp = FileStamp.of(path);
        boolean inPlace = stamp != null && stamp.identity().equals(log.identity());
        long offset = log.offset();
        FollowedLog.Turn turn =
                wanted.contains(log) ? log.send(chunks, inPlace ? stamp : null) : FollowedLog.Turn.AT_END;
        if (log.offset() > offset || (!inPlace && moved.add(log))) {
            lastActive.put(log, clock.millis());
        }
        if (turn == FollowedLog.Turn.BEHIND) {
            behind.add(log);
        } else if (turn == FollowedLog.Turn.OVERWRITTEN || !inPlace) {
            if (Rotation.find(log, listed, taken())) {
                moved.remove(log);
                lastActive.put(log, clock.millis());
                behind.add(log);
            } else if (turn == FollowedLog.Turn.OVERWRITTEN) {
                log.forgetFile();
                log.detach();
            } else if (isQuiet(log)) {
                log.detach();
                log.close(chunks);
            }
        }
    }

    /** Starts to follow the listed files that no log has, and tells whether there were any. */
    private boolean discover(Set<Path> listed) {
        Map<String, FollowedLog> owners = new HashMap<>();
        logs.stream().filter(FollowedLog::isAttached).forEach(log -> owners.put(log.identity(), log));
        Map<Path, Waiting> stillWaiting = new HashMap<>();
        boolean found = false;
        for (Map.Entry<Path, FileStamp> distinct :
                Rotation.oneNameEach(listed, logs).entrySet()) {
            Path file = distinct.getKey();
            FileStamp stamp = distinct.getValue();
            FollowedLog owner = owners.get(stamp.identity());
            if (owner != null) {
                // It may have been asked for under another of its names before.
                found |= wanted.add(owner);
            }
            if (owner != null || stamp.size() < (once ? 1 : LogText.SNIFFED)) {
                continue;
            }
            long now = clock.millis();
            Waiting before = waiting.getOrDefault(file, new Waiting(now, stamp, now));
            Waiting wait = stamp.equals(before.stamp()) ? before : new Waiting(before.since(), stamp, now);
            try {
                if (take(file, wait)) {
                    found = true;
                } else {
                    stillWaiting.put(file, wait);
                }
            } catch (NoSuchFileException movedMeanwhile) {
                // It is listed under its new name next time.
            } catch (IOException | Failure e) {
                faults.unreadable(file, e);
            }
        }
        waiting = stillWaiting;
        if (found) {
            forgetOldest();
        }
        return found;
    }

    private boolean take(Path file, Waiting wait) throws IOException {
        FileStamp stamp = wait.stamp();
        FollowedLog predecessor = null;
        for (FollowedLog log : logs) {
            boolean seenHere = file.equals(log.path());
            if (seenHere && (unplaced.contains(log) || (log.isAttached() && !moved.contains(log)))) {
                return false;
            }
            if (!log.isAttached() && (seenHere || log.identity().equals(stamp.identity())) && log.attach(file, stamp)) {
                moved.remove(log);
                wanted.add(log);
                return true;
            }
            if (log.passesOnItsKey() && log.origin().equals(file)) {
                predecessor = log;
            }
        }
        if (mayBeCopy(file, wait, predecessor)) {
            return false;
        }
        boolean busy = predecessor != null && predecessor.isAttached() && !isQuiet(predecessor);
        if (behind.contains(predecessor) || (busy && clock.millis() - wait.since() < LONGEST_WAIT_FOR_QUIET_MS)) {
            return false;
        }
        LogText.open(file, stamp).close();
        FollowedLog log;
        if (predecessor == null) {
            String key = host + ":" + file;
            log = new FollowedLog(key, 0, file, true);
            chunks.expect(new NewLog(key, stamp.size(), arrivals.hasJustBegun(file, stamp)));
        } else if (busy) {
            // Two processes are writing, one to each file, and their bytes must not mix under one key.
            log = new FollowedLog(ownKey(file), 0, file, false);
        } else {
            log = predecessor.succeed(ownKey(file));
        }
        logs.add(log);
        wanted.add(log);
        return log.attach(file, stamp);
    }

    /** Whether rotation may be copying or compressing a followed log into {@code file}, and not be done yet. */
    private boolean mayBeCopy(Path file, Waiting wait, @Nullable FollowedLog predecessor) throws IOException {
        long now = clock.millis();
        if (once
                || predecessor != null
                || now - wait.changedAt() >= COPY_SETTLES_MS
                || now - wait.since() >= LONGEST_COPY_MS) {
            return false;
        }
        String family = Rotation.family(file);
        for (FollowedLog log : logs) {
            if (log.isAttached()
                    && log.offset() > 0
                    && Rotation.family(log.origin()).equals(family)
                    && log.resembles(file, wait.stamp())) {
                return true;
            }
        }
        return false;
    }

    private boolean isQuiet(FollowedLog log) {
        return once || Math.abs(clock.millis() - lastActive.getOrDefault(log, 0L)) >= QUIET_MS;
    }

    private String ownKey(Path file) {
        return host + ":" + file + "#" + UUID.randomUUID().toString().substring(0, 8);
    }

    private Set<String> taken() {
        return logs.stream()
                .filter(FollowedLog::isAttached)
                .map(FollowedLog::identity)
                .collect(Collectors.toCollection(HashSet::new));
    }

    private void forgetOldest() {
        Predicate<FollowedLog> lost = log -> !log.isAttached() && !unplaced.contains(log);
        long surplus = Math.max(0, logs.stream().filter(lost).count() - LOST_LOGS_KEPT);
        Set<FollowedLog> forgotten = logs.stream().filter(lost).limit(surplus).collect(Collectors.toSet());
        logs.removeAll(forgotten);
        wanted.removeAll(forgotten);
        moved.removeAll(forgotten);
        lastActive.keySet().removeAll(forgotten);
    }
}
