package dev.kerneltap.ship;

import dev.kerneltap.definition.Definition;
import dev.kerneltap.failure.Failure;
import dev.kerneltap.filter.LogFilter;
import dev.kerneltap.kafka.Cluster;
import dev.kerneltap.kafka.Topics;
import dev.kerneltap.observe.Labels;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Publishes logs and definitions, on a thread of its own. */
public final class Shipper implements AutoCloseable {
    private static final long POLL_MS = 200;

    /** After a round that sent much. A second of a rank's log takes a third to three quarters less disk in one batch than in five. */
    private static final long BUSY_POLL_MS = 1_000;

    private static final long BUSY_BYTES = 32 * 1024;
    private static final long DEFINITIONS_POLL_NANOS = Duration.ofMillis(500).toNanos();

    /** How long a shipper that is told to stop goes on sending what its logs already hold. */
    private static final Duration DRAIN = Duration.ofSeconds(10);

    private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
    private static final Duration LONGEST_RETRY = Duration.ofSeconds(15);

    private final Sources sources;
    private final ShipSettings settings;
    private final Cluster cluster;
    private final @Nullable PositionFile positions;
    private final Predicate<Path> excluded;
    private final Consumer<String> warnings;
    private final InstantSource clock = InstantSource.system();
    private final String host = hostName();
    private final ReadFaults faults;
    private final LogFollower.Mode mode;
    private final List<PipedLog> pipes;
    private final Thread thread = new Thread(this::run, "kerneltap-ship");
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final Set<String> published = ConcurrentHashMap.newKeySet();
    private final AtomicLong bytes = new AtomicLong();

    /** Null while there is no connection. */
    private volatile @Nullable Publisher connected;

    private volatile boolean begun;
    private volatile boolean complete;
    private volatile int files;
    private volatile boolean sentTrace;
    private volatile @Nullable Throwable failure;

    /**
     * Contacts no broker yet.
     *
     * @param positions null only if the sources name no files, and then it ends with its last pipe
     * @param excluded kerneltap's own files, which may be among the logs
     */
    public Shipper(
            Sources sources,
            ShipSettings settings,
            Cluster cluster,
            @Nullable PositionFile positions,
            Predicate<Path> excluded,
            Consumer<String> warnings) {
        this.sources = sources;
        this.settings = settings;
        this.cluster = cluster;
        this.positions = positions;
        this.excluded = excluded;
        this.warnings = warnings;
        sources.passedOver().forEach(warnings);
        this.faults = new ReadFaults(sources.once(), warnings);
        LogFilter.Settings filter = settings.filter() == null ? null : new LogFilter.Settings(settings.filter());
        this.mode = new LogFollower.Mode(
                sources.once(), filter, settings.oneRankOf(), settings.reclaims() ? new Reclaimer(faults::warn) : null);
        this.pipes = sources.pipes().stream()
                .map(pipe -> PipedLog.start(pipe, host, filter))
                .toList();
    }

    /** This machine's name, found without a DNS query where that is possible. */
    public static String hostName() {
        try {
            Path kernel = Path.of("/proc/sys/kernel/hostname");
            return Files.isReadable(kernel)
                    ? Files.readAllLines(kernel).get(0)
                    : InetAddress.getLocalHost().getHostName();
        } catch (IOException unnamed) {
            return "localhost";
        }
    }

    public void start() {
        thread.setDaemon(true);
        thread.start();
    }

    /** Whether the definitions that were there at the start are on the topic. */
    public boolean hasBegun() {
        return begun;
    }

    /** Whether it has ended by itself or when told to, with all that its logs held acknowledged. */
    public boolean isComplete() {
        return complete;
    }

    public boolean isAlive() {
        return failure == null;
    }

    /** Whether it is waiting for the broker. */
    public boolean isStalled() {
        Publisher publisher = connected;
        return publisher == null || publisher.isStalled();
    }

    public long bytes() {
        return bytes.get();
    }

    public long reclaimedBytes() {
        return mode.reclaimer() == null ? 0 : mode.reclaimer().freed();
    }

    /** How many bytes the files hold beyond their saved positions. It looks at each, and works with no broker too. */
    public long backlogBytes() {
        return positions == null ? 0 : sources.bytesBeyond(positions.offsets(), excluded);
    }

    public int logs() {
        return files + pipes.size();
    }

    public boolean hasSentTrace() {
        return sentTrace;
    }

    public int definitions() {
        return published.size();
    }

    /** Throws what stopped it, if something has. */
    public void check() {
        Throwable thrown = failure;
        if (thrown instanceof RuntimeException unchecked) {
            throw unchecked;
        }
        if (thrown != null) {
            throw new IllegalStateException("the shipper failed", thrown);
        }
    }

    /** Sends what the logs hold, for a few seconds at most, and stops. The positions tell where to go on. */
    public void stop() {
        stopping.countDown();
        try {
            thread.join(isStalled() ? 1 : DRAIN.toMillis());
            thread.interrupt();
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        stop();
    }

    private void run() {
        try {
            shipThroughFailures();
            complete = true;
        } catch (InterruptedException stopped) {
            // What was sent after the last save is sent again next time, and dropped by its offset.
        } catch (IOException e) {
            failure = new UncheckedIOException(e);
        } catch (RuntimeException | Error e) {
            failure = Thread.currentThread().isInterrupted() ? null : e;
        }
    }

    /** A sidecar that exits takes its server's pod out of service, so only wrong usage may end it. */
    private void shipThroughFailures() throws IOException, InterruptedException {
        String lastWarning = "";
        for (Duration pause = FIRST_RETRY; ; pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_RETRY))) {
            try {
                connectAndShip();
                return;
            } catch (Failure cause) {
                if (!settings.isService()
                        || cause.exitStatus() != 1
                        || Thread.currentThread().isInterrupted()) {
                    throw cause;
                }
                String warning = cause.getMessage() + "; waiting for that";
                if (!warning.equals(lastWarning)) {
                    warnings.accept(warning);
                }
                lastWarning = warning;
            }
            Thread.sleep(pause.toMillis());
        }
    }

    /** Starts from the saved positions, as a new process would. */
    private void connectAndShip() throws IOException, InterruptedException {
        Topics.ensure(cluster, cluster.names().logs(), cluster.names().definitions());
        String topicId = Topics.id(cluster, cluster.names().logs());
        try (Publisher publisher =
                        new Publisher(cluster, positions == null ? null : topicId, labels(), bytes, warnings);
                LogFollower logs = positions == null ? null : follower(publisher, positions, topicId);
                TraceQueue traces = new TraceQueue(
                        new TraceWatcher(sources.patterns(), sources.once(), clock, warnings), sources.once())) {
            connected = publisher;
            ship(publisher, logs, traces);
        } finally {
            connected = null;
        }
    }

    private Map<String, String> labels() {
        Map<String, String> labels = new HashMap<>(sources.labels());
        if (settings.oneRankOf() > 1) {
            labels.put(Labels.ONE_RANK_OF, Integer.toString(settings.oneRankOf()));
        }
        return labels;
    }

    private LogFollower follower(Publisher publisher, PositionFile saved, String topicId) {
        LogKeys keys = new LogKeys(
                publisher, host, sources.labels().getOrDefault(Labels.NAMESPACE, ""), new FileSystemIds(host));
        return new LogFollower(publisher, keys, saved, topicId, mode, clock, faults);
    }

    private void ship(Publisher publisher, @Nullable LogFollower logs, TraceQueue traces) throws InterruptedException {
        DefinitionWatcher definitions =
                new DefinitionWatcher(sources.traceFolders(), sources.once(), clock, faults::warn);
        Rounds rounds = logs == null ? null : new Rounds(logs, () -> sources.list(excluded, faults));
        long nextLook = System.nanoTime();
        while (true) {
            boolean stop = stopping.getCount() == 0;
            long sentBefore = bytes.get();
            // Definitions go first, so that a call seldom has to wait as a raw one.
            if (System.nanoTime() - nextLook >= 0) {
                publish(definitions, publisher);
                nextLook = System.nanoTime() + DEFINITIONS_POLL_NANOS;
                begun = true;
            }
            boolean more = false;
            for (PipedLog pipe : pipes) {
                more |= pipe.send(publisher, faults);
            }
            if (rounds != null) {
                more |= (stop || sources.once()) ? rounds.whole() : rounds.next();
                files = rounds.files();
                traces.setLogs(files);
            }
            traces.drainTo((trace, steps) -> {
                Path locator = Path.of(trace.locator());
                publisher.publishTrace(logs == null ? host + ":" + locator : logs.keyBeside(locator), steps);
                sentTrace = true;
            });

            publisher.flush();
            if (!more && (stop || (hasNothingToWaitFor() && (!sources.once() || traces.isDone())))) {
                break;
            }
            if (!more) {
                boolean busy = settings.isService() && bytes.get() - sentBefore >= BUSY_BYTES;
                long pause = sources.once() ? POLL_MS / 10 : busy ? BUSY_POLL_MS : POLL_MS;
                boolean unused = stopping.await(pause, TimeUnit.MILLISECONDS);
            }
        }
        publish(definitions, publisher);
        if (logs != null) {
            if (sources.once()) {
                logs.closeLogs();
            }
            logs.save();
        }
    }

    private boolean hasNothingToWaitFor() {
        return pipes.stream().allMatch(PipedLog::hasEnded)
                && (sources.once() || (positions == null && !pipes.isEmpty()));
    }

    private void publish(DefinitionWatcher definitions, Publisher publisher) throws InterruptedException {
        for (Definition definition : definitions.look()) {
            publisher.publish(definition);
            published.add(definition.key());
        }
        publisher.flush();
    }
}
