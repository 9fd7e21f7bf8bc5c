package dev.kerneltap.ship;

import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells the logs that begin while a shipper is following from those that were there before it. */
final class Arrivals {
    private final long startedAt;
    private @Nullable Set<Path> listedFirst;

    Arrivals(long startedAt) {
        this.startedAt = startedAt;
    }

    void saw(Set<Path> listed) {
        listedFirst = listedFirst == null ? Set.copyOf(listed) : listedFirst;
    }

    /** The logs of a volume that is mounted late, or that are moved back, appear too. They are older or longer. */
    boolean hasJustBegun(Path file, FileStamp stamp) {
        return listedFirst != null
                && !listedFirst.contains(file)
                && stamp.modified().toMillis() >= startedAt
                && stamp.size() <= Chunks.SIZE;
    }
}
