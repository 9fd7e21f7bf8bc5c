package dev.kerneltap.streams.internals.ledger;

import dev.kerneltap.log.StateReader;
import dev.kerneltap.streams.internals.state.StoredFormat;

/**
 * A number of calls for one workload: a signed change on the internal topic, or their sum in the store.
 *
 * @param workload the encoded workload. A change leaves it empty unless it is the first from its ledger row.
 */
@SuppressWarnings("ArrayRecordComponent") // Counts are never compared.
record Count(long calls, long firstSeen, long lastSeen, byte[] workload) {
    static final byte[] KNOWN_WORKLOAD = {};

    private static final StoredFormat FORMAT = new StoredFormat("count", 1);

    Count plus(Count change) {
        if (change.calls < 0) {
            return new Count(calls + change.calls, firstSeen, lastSeen, workload);
        }
        return new Count(
                calls + change.calls,
                Math.min(firstSeen, change.firstSeen),
                Math.max(lastSeen, change.lastSeen),
                workload);
    }

    byte[] toBytes() {
        return FORMAT.writer()
                .writeLong(calls)
                .writeLong(firstSeen)
                .writeLong(lastSeen)
                .writeBytes(workload)
                .toBytes();
    }

    static Count of(byte[] bytes) {
        StateReader in = FORMAT.reader(bytes);
        return new Count(in.readLong(), in.readLong(), in.readLong(), in.readBytes());
    }
}
