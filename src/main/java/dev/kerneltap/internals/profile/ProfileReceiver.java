package dev.kerneltap.internals.profile;

import dev.kerneltap.call.Signature;

/** Takes what the fold derives. Each piece replaces the one before it for the same server, period or call. */
public interface ProfileReceiver {
    /** A call that the next period of {@code server} names by {@code id}. */
    void call(String server, String id, Signature signature);

    void period(PeriodCounts counts);

    void server(ServerState state);
}
