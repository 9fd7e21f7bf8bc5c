package dev.kerneltap.connect;

/**
 * Says when a file is worth replacing. Each changed byte earns {@link #BYTES_EARNED} bytes of writing. Merging at
 * every eighth of growth spends nine of them, and the rest pays for merging as soon as the changes pause. Only small
 * files, and changes that have waited their longest, are merged beyond that budget.
 */
final class MergeBudget {
    private static final long SMALL_FILE = 64 << 10;
    private static final int BYTES_EARNED = 16;
    private static final int GROWTH_PARTS = 8;
    private static final long PAUSE_MILLIS = 1_000;
    private static final long WAIT_MILLIS_A_MIB = 60_000;
    private static final long LONGEST_WAIT_MILLIS = 3_600_000;

    private long credit;
    private long changed;
    private long firstChange;
    private long lastChange;

    /** The first changes after a start are merged promptly, since what the file had earned is not saved. */
    MergeBudget(long fileSize) {
        credit = 2 * fileSize;
    }

    void changed(long bytes, long now) {
        firstChange = changed == 0 ? now : firstChange;
        lastChange = now;
        changed += bytes;
        credit += BYTES_EARNED * bytes;
    }

    /** A clock that is set back counts as time that has passed. */
    boolean isDue(long fileSize, long now) {
        return fileSize <= SMALL_FILE
                || changed * GROWTH_PARTS >= fileSize
                || (Math.abs(now - lastChange) >= PAUSE_MILLIS && credit >= fileSize + changed)
                || Math.abs(now - firstChange) >= Math.min(LONGEST_WAIT_MILLIS, (fileSize * WAIT_MILLIS_A_MIB) >> 20);
    }

    void spent(long bytes) {
        changed = 0;
        credit = Math.max(0, credit - bytes);
    }
}
