package dev.kerneltap.export;

import dev.kerneltap.failure.Printable;
import dev.kerneltap.report.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What an export did, for a terminal. */
public final class ExportSummary {
    private static final String ROW = "%11s %9s %6s %8s  %s";
    private static final String COUNTED = "%11s  %s";
    private static final int REASONS = 3;

    /**
     * @param distinct how many workloads there were to choose from
     * @param present how many of those the dataset had already
     */
    record Row(String definition, long calls, int distinct, int added, int present) {}

    private final List<Row> rows;
    private final Map<String, Map<String, Long>> leftOut;

    ExportSummary(List<Row> rows, Map<String, Map<String, Long>> leftOut) {
        this.rows = rows;
        this.leftOut = leftOut;
    }

    /** Whether no call of the capture could be made a workload. */
    public boolean isEmpty() {
        return rows.isEmpty();
    }

    public String text(Path folder) {
        List<String> lines = new ArrayList<>();
        if (!rows.isEmpty()) {
            lines.add(ROW.formatted("CALLS", "DISTINCT", "ADDED", "PRESENT", "DEFINITION"));
            rows.forEach(row -> lines.add(ROW.formatted(
                    Words.number(row.calls()),
                    Words.number(row.distinct()),
                    Words.number(row.added()),
                    Words.number(row.present()),
                    row.definition())));
            lines.add("");
        }
        if (!leftOut.isEmpty()) {
            lines.add(COUNTED.formatted("CALLS", "LEFT OUT (all in " + folder.resolve(LeftOut.FILE) + ")"));
            leftOut.forEach((name, reasons) -> {
                long calls =
                        reasons.values().stream().mapToLong(Long::longValue).sum();
                lines.add(COUNTED.formatted(Words.number(calls), name));
                reasons.entrySet().stream()
                        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                        .limit(REASONS)
                        .forEach(reason -> lines.add(COUNTED.formatted("", "  " + reason.getKey())));
            });
            lines.add("");
        }
        lines.add("added " + Words.count(rows.stream().mapToLong(Row::added).sum(), "workload") + " for "
                + Words.count(rows.stream().filter(row -> row.added() > 0).count(), "definition") + " to " + folder);
        return lines.stream().map(line -> Printable.of(line) + "\n").collect(Collectors.joining());
    }
}
