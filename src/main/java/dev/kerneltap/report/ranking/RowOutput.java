package dev.kerneltap.report.ranking;

import dev.kerneltap.io.CsvOutput;
import dev.kerneltap.io.JsonOutput;
import dev.kerneltap.profile.ProfileRow;
import dev.kerneltap.workload.Workload;
import java.io.IOException;
import java.io.Writer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A ranking's rows for scripts and spreadsheets, one at a time. Fields are only ever added. */
public final class RowOutput {
    private RowOutput() {}

    public static void jsonl(Ranking ranking, Writer out) throws IOException {
        JsonOutput.lines(ranking.rows(), RowOutput::fields, out);
    }

    public static void csv(Ranking ranking, Appendable out) throws IOException {
        CsvOutput.write(
                () -> ranking.rows().stream().map(priced -> fields(priced)).iterator(), out);
    }

    private static Map<String, @Nullable Object> fields(PricedRow priced) {
        ProfileRow row = priced.row();
        TotalCost spend = priced.spend();
        Double context = row.context().mean();
        return JsonOutput.objectWithNulls(
                "labels", row.labels(),
                "definition", row.definition(),
                "api", row.api(),
                "axes", Workload.Axis.sizes(row.axes()),
                "shapes", row.definition() == null ? row.shapes() : null,
                "calls", row.calls(),
                "replayed", row.replayed(),
                "estimated", row.estimated(),
                "incomplete", row.incomplete(),
                "context_tokens", context == null ? null : Math.round(context * 100) / 100.0,
                "context_stand_in", row.context().standIn(),
                "flops", whole(spend.flops()),
                "bytes", whole(spend.bytes()),
                "gpu_seconds", spend.seconds(),
                "cost_source", spend.source(),
                "bound", spend.bound(),
                "cost_note", spend.note(),
                "measured_seconds", priced.measured().seconds(),
                "solution", priced.measured().solution(),
                "context_histogram",
                        context == null
                                ? null
                                : row.context().buckets().stream()
                                        .map(bucket -> JsonOutput.object(
                                                "context_tokens", Math.round(bucket.mean()), "calls", bucket.calls()))
                                        .toList());
    }

    private static @Nullable Long whole(@Nullable Double amount) {
        return amount == null ? null : Math.round(amount);
    }
}
