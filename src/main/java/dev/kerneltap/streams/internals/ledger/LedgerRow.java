package dev.kerneltap.streams.internals.ledger;

import dev.kerneltap.log.StateReader;
import dev.kerneltap.streams.internals.state.StoredFormat;

/** The part of a signature's entry that changes. The call itself is stored once, beside it. */
final class LedgerRow {
    private static final StoredFormat FORMAT = new StoredFormat("ledger row", 1);

    long count;

    /** How much of the count has been sent to {@link #workloadKey}. */
    long published;

    long firstSeen;
    long lastSeen;

    /** Whether it was admitted past the cap, as the first of its size class. */
    boolean forSizeClass;

    String workloadKey = "";

    /** The digest of the catalog and settings that gave {@link #workloadKey}; empty until the row is first settled. */
    String matcherDigest = "";

    /** Tells whether matching again has changed what the {@code signatures} topic says of the row. */
    String outcomeDigest = "";

    boolean isSettled(String currentDigest) {
        return count == published && matcherDigest.equals(currentDigest);
    }

    byte[] toBytes() {
        return FORMAT.writer()
                .writeLong(count)
                .writeLong(published)
                .writeLong(firstSeen)
                .writeLong(lastSeen)
                .writeBoolean(forSizeClass)
                .writeString(workloadKey)
                .writeString(matcherDigest)
                .writeString(outcomeDigest)
                .toBytes();
    }

    static LedgerRow of(byte[] bytes) {
        StateReader in = FORMAT.reader(bytes);
        LedgerRow row = new LedgerRow();
        row.count = in.readLong();
        row.published = in.readLong();
        row.firstSeen = in.readLong();
        row.lastSeen = in.readLong();
        row.forSizeClass = in.readBoolean();
        row.workloadKey = in.readString();
        row.matcherDigest = in.readString();
        row.outcomeDigest = in.readString();
        return row;
    }
}
