package dev.kerneltap.streams;

import dev.kerneltap.log.StateReader;

/**
 * A number of calls for one workload: a signed change on the internal topic, or their sum in the store.
 *
 * @param workload the encoded workload. A change leaves it empty unless it is the first from its ledger row.
 */
@SuppressWarnings("ArrayRecordComponent") // Counts are never compared.
record Count(long calls, long firstSeen, long lastSeen, byte[] workload) {
    static final byte[] KNOWN_WORKLOAD = {};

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
        return StoredFormat.writer()
                .writeLong(calls)
                .writeLong(firstSeen)
                .writeLong(lastSeen)
                .writeBytes(workload)
                .toBytes();
    }

    static Count of(byte[] bytes) {
        StateReader in = StoredFormat.reader(bytes);
        return new Count(in.readLong(), in.readLong(), in.readLong(), in.readBytes());
    }
}
