package dev.kerneltap.streams.internals.stage;

import dev.kerneltap.event.EventEncoder;
import dev.kerneltap.log.Prefixes;
import java.time.Duration;

/** What the tasks of one instance share. Each part is safe for any number of threads. */
public record CaptureSettings(
        Prefixes prefixes,
        boolean sglangKernels,
        int cap,
        CacheSizes caches,
        EventEncoder encoder,
        Counters metrics,
        Warnings warnings) {
    /** Streams halves its batches at every round that punctuates, so all tasks tick together, from the epoch. */
    public static final Duration TICK = Duration.ofMillis(100);
}
