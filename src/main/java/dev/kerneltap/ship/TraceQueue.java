package dev.kerneltap.ship;

import dev.kerneltap.log.file.TraceFile;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs a {@link TraceWatcher} on a thread of its own, since a trace can take a minute to read and logs must not wait. */
final class TraceQueue implements AutoCloseable {
    private static final long LOOK_SECONDS = 2;
    private static final long MOST_LOOK_SECONDS = 30;

    /** A look lists every log beside the traces, so it waits {@link #LOOK_SECONDS} longer for each so many. */
    private static final int MANY_LOGS = 256;

    private static final int WAITING = 8;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Reduced(TraceFile file, byte[] steps) {}

    private final BlockingQueue<Reduced> ready = new ArrayBlockingQueue<>(WAITING);
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread thread;
    private volatile @Nullable Throwable failure;
    private volatile int logs;

    /** With {@code once}, it looks once and ends. */
    TraceQueue(TraceWatcher watcher, boolean once) {
        thread = new Thread(() -> watch(watcher, once), "kerneltap-traces");
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((dead, thrown) -> failure = thrown);
        thread.start();
    }

    private void watch(TraceWatcher watcher, boolean once) {
        try {
            do {
                watcher.look((file, steps) -> ready.put(new Reduced(file, steps)));
            } while (!once && !closed.await(secondsBetweenLooks(logs), TimeUnit.SECONDS));
        } catch (InterruptedException stopped) {
            // The next shipper reads every trace again.
        }
    }

    static long secondsBetweenLooks(int logs) {
        return Math.min(MOST_LOOK_SECONDS, LOOK_SECONDS * (1 + logs / MANY_LOGS));
    }

    /** Says how many logs are in the same folders. */
    void setLogs(int count) {
        logs = count;
    }

    /** Hands over what has been reduced, on the caller's thread. */
    void drainTo(TraceWatcher.Sender sender) throws InterruptedException {
        for (Reduced next = ready.poll(); next != null; next = ready.poll()) {
            sender.send(next.file, next.steps);
        }
        if (failure != null) {
            throw new IllegalStateException("reading a trace failed", failure);
        }
    }

    /** Whether a single look has ended, and all that it found has been handed over. */
    boolean isDone() {
        return !thread.isAlive() && ready.isEmpty() && failure == null;
    }

    @Override
    public void close() {
        closed.countDown();
        thread.interrupt();
    }
}
