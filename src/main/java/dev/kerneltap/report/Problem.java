package dev.kerneltap.report;

import dev.kerneltap.definition.Catalog;
import dev.kerneltap.workload.Outcome;
import dev.kerneltap.workload.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The calls of one API that had one outcome and did not match in full. A strict match is here if its plan was stale.
 *
 * @param causes the most frequent first; a call may have several
 */
public record Problem(String api, Outcome.Kind outcome, long calls, List<Cause> causes) {
    /**
     * One disagreement, whatever the sizes were with which it showed.
     *
     * @param reason its most frequent form
     */
    public record Cause(Reason reason, long calls, Explanation explanation) {}

    static List<Problem> all(Capture capture) {
        Map<String, Map<Outcome.Kind, List<Capture.Row>>> byApi = capture.rows().stream()
                .filter(row -> !row.outcome().reasons().isEmpty() && !Report.isSetup(row))
                .collect(Collectors.groupingBy(
                        row -> capture.matcher().apiOf(row.call()),
                        TreeMap::new,
                        Collectors.groupingBy(row -> row.outcome().kind(), TreeMap::new, Collectors.toList())));
        List<Problem> problems = new ArrayList<>();
        byApi.forEach((api, byOutcome) ->
                byOutcome.forEach((outcome, rows) -> problems.add(of(api, outcome, rows, capture.catalog()))));
        problems.sort(Comparator.comparingLong(Problem::calls).reversed());
        return List.copyOf(problems);
    }

    /** The outcome as a reader would say it. */
    String outcomeText() {
        return outcome == Outcome.Kind.STRICT ? "stale plan" : Words.symbol(outcome);
    }

    private static Problem of(String api, Outcome.Kind outcome, List<Capture.Row> rows, Catalog catalog) {
        long calls = 0;
        Map<Reason, Map<Reason, Long>> forms = new HashMap<>();
        for (Capture.Row row : rows) {
            calls += row.count();
            for (Reason reason : row.outcome().reasons().stream().distinct().toList()) {
                Reason place =
                        new Reason(reason.kind(), reason.definition(), reason.input(), reason.axis(), null, null);
                forms.computeIfAbsent(place, key -> new HashMap<>()).merge(reason, row.count(), Long::sum);
            }
        }
        List<Cause> causes = forms.values().stream()
                .map(counts -> cause(api, counts, catalog))
                .sorted(Comparator.comparingLong(Cause::calls)
                        .reversed()
                        .thenComparing(cause -> cause.reason().kind())
                        .thenComparing(cause -> cause.reason().toString()))
                .toList();
        return new Problem(api, outcome, calls, causes);
    }

    private static Cause cause(String api, Map<Reason, Long> counts, Catalog catalog) {
        Reason commonest = counts.entrySet().stream()
                .min(Map.Entry.<Reason, Long>comparingByValue()
                        .reversed()
                        .thenComparing(form -> form.getKey().toString()))
                .orElseThrow()
                .getKey();
        long calls = counts.values().stream().mapToLong(Long::longValue).sum();
        return new Cause(commonest, calls, Explanation.of(commonest, api, catalog));
    }
}
