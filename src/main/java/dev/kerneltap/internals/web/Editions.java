package dev.kerneltap.internals.web;

import dev.kerneltap.call.Totals;
import dev.kerneltap.failure.internals.Fault;
import dev.kerneltap.internals.profile.Profile;
import java.util.List;

/** Where the page gets its profile. Any thread may ask. */
public interface Editions extends AutoCloseable {
    /**
     * Returns soon, with an older edition if the newest is not to be had.
     *
     * @param hurried whether a user is waiting, for whom one that is a few seconds old will do
     */
    Edition latest(boolean hurried);

    /** What was rejected or skipped. It can be slow to find, so only the view that shows it asks. */
    Totals totals();

    boolean isLive();

    @Override
    default void close() {}

    /** For files and for a capture that has stopped. */
    static Editions fixed(Profile profile, List<Fault> faults, Totals totals) {
        return new Editions() {
            @Override
            public Edition latest(boolean hurried) {
                return new Edition(0, profile, faults, null);
            }

            @Override
            public Totals totals() {
                return totals;
            }

            @Override
            public boolean isLive() {
                return false;
            }
        };
    }
}
