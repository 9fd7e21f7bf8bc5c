package dev.kerneltap.report;

import dev.kerneltap.call.Call;
import dev.kerneltap.call.Totals;
import dev.kerneltap.definition.Catalog;
import dev.kerneltap.workload.Matcher;
import dev.kerneltap.workload.Outcome;
import java.util.List;

/**
 * All that is known about some logs, whether they were read from files or from a cluster's ledger.
 *
 * <p>The rows come in any order, and one call may be spread over several. Whatever is made from a capture must not
 * depend on either, which is why files and a cluster give the same result.
 *
 * @param matcher a matcher for {@code catalog}
 */
public record Capture(List<Row> rows, Totals totals, Catalog catalog, Matcher matcher) {
    /** A call, how often it was made, and what matching made of it. */
    public record Row(Call call, long count, Outcome outcome) {}

    /** Every call that was read, those past the ledger's cap included. */
    public long calls() {
        return rows.stream().mapToLong(Row::count).sum() + totals.capped();
    }
}
