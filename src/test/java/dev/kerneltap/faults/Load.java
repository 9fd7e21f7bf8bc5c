package dev.kerneltap.faults;

import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Ranks that keep writing their logs, in pieces that end anywhere. Closing it lets each finish its call. */
final class Load implements AutoCloseable {
    private static final int LARGEST_PIECE = 4_000;

    private final Map<Path, Rank> ranks = new LinkedHashMap<>();
    private final Duration pace;
    private final CompletableFuture<Void> writing;
    private volatile boolean closing;

    Load(Scene scene, int count) {
        this(scene, count, Duration.ofMillis(25));
    }

    /** Each rank writes a piece, and then all wait for {@code pace}. */
    Load(Scene scene, int count, Duration pace) {
        this.pace = pace;
        for (int i = 0; i < count; i++) {
            ranks.put(scene.logs.resolve("fi_" + i + ".log"), scene.rank());
        }
        writing = CompletableFuture.runAsync(this::write, task -> new Thread(task, "load").start());
    }

    @Override
    public void close() {
        closing = true;
        writing.join();
    }

    private void write() {
        Random random = new Random(1);
        while (!closing) {
            ranks.forEach((file, rank) -> Rank.append(file, rank.next(1 + random.nextInt(LARGEST_PIECE))));
            LockSupport.parkNanos(pace.toNanos());
        }
        ranks.forEach((file, rank) -> Rank.append(file, rank.finish()));
    }
}
