package dev.kerneltap.event;

import dev.kerneltap.call.Call;
import dev.kerneltap.call.Totals;
import dev.kerneltap.workload.Outcome;

/** A value on the {@code signatures} topic. */
public sealed interface LedgerRecord {
    /** The partition of {@code logs} that the record accounts for. */
    int partition();

    /** The record's key on the topic. */
    String key();

    /** One distinct call in one partition. Times are the broker's, in epoch milliseconds. */
    record SignatureRow(
            int partition, String signatureId, Call call, long count, long firstSeen, long lastSeen, Outcome outcome)
            implements LedgerRecord {
        @Override
        public String key() {
            return partition + "/" + signatureId;
        }
    }

    /**
     * A partition's progress, and its input that is in no row.
     *
     * @param nextOffset the offset on {@code logs} up to which the rows account for the input
     * @param settled whether every row has been matched against {@code catalogDigest} and its count published
     */
    record TaskRow(int partition, Totals totals, long nextOffset, String catalogDigest, boolean settled)
            implements LedgerRecord {
        public static final String KEY_SUFFIX = "/totals";

        @Override
        public String key() {
            return partition + KEY_SUFFIX;
        }
    }
}
