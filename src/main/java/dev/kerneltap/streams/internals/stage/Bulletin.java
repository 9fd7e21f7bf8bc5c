package dev.kerneltap.streams.internals.stage;

import java.util.concurrent.atomic.AtomicLong;

/** What the tasks of one instance tell each other. Any thread may use it. */
public final class Bulletin {
    private final AtomicLong lastInput = new AtomicLong();

    /** A task has read records at {@code now}, or has only just begun to look for them. */
    public void sawInput(long now) {
        lastInput.accumulateAndGet(now, Math::max);
    }

    /** For how long no task has had anything to read from {@code logs}. */
    public long idleMillis(long now) {
        return now - lastInput.get();
    }
}
