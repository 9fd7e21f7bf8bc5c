package dev.kerneltap.report;

import dev.kerneltap.call.Totals;
import dev.kerneltap.workload.ApiNames;
import dev.kerneltap.workload.Outcome;
import dev.kerneltap.workload.Reason;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * A capture summed up. {@code calls} is {@code matched + raw + totals.capped()}.
 *
 * @param lenient how many of the matched calls matched only leniently
 * @param setup how many of the raw calls only set a wrapper up, and so need no definition
 * @param definitions those that took calls, the busiest first
 * @param problems the APIs that did not match in full, the busiest first
 * @param unused the names of the definitions that took no call
 */
public record Report(
        long calls,
        long matched,
        long lenient,
        long raw,
        long setup,
        Totals totals,
        List<Usage> definitions,
        List<Problem> problems,
        List<Flag> flags,
        List<String> unused) {
    private static final Set<String> SETUP_METHODS = Set.of("__init__", "plan", "begin_forward");

    public static Report of(Capture capture) {
        Map<String, List<Capture.Row>> byDefinition = capture.rows().stream()
                .filter(row -> row.outcome().workload().matched())
                .collect(Collectors.groupingBy(
                        row -> row.outcome().workload().name(), TreeMap::new, Collectors.toList()));
        List<Usage> definitions = byDefinition.entrySet().stream()
                .map(rows -> Usage.of(rows.getKey(), rows.getValue()))
                .sorted(Comparator.comparingLong(Usage::calls).reversed())
                .toList();
        List<String> unused = capture.catalog().definitions().stream()
                .map(definition -> definition.name())
                .filter(name -> !byDefinition.containsKey(name))
                .distinct()
                .sorted()
                .toList();
        return new Report(
                capture.calls(),
                count(capture, row -> row.outcome().kind() != Outcome.Kind.RAW),
                count(capture, row -> row.outcome().kind() == Outcome.Kind.LENIENT),
                count(capture, row -> row.outcome().kind() == Outcome.Kind.RAW),
                count(capture, Report::isSetup),
                capture.totals(),
                definitions,
                Problem.all(capture),
                Flag.all(capture),
                unused);
    }

    /** Whether the row is a wrapper's constructor or {@code plan}, for which no definition is expected. */
    public static boolean isSetup(Capture.Row row) {
        return SETUP_METHODS.contains(ApiNames.method(row.call().api()))
                && row.outcome().reasons().stream().anyMatch(reason -> reason.kind() == Reason.Kind.NO_DEFINITION);
    }

    /** The part of all calls that {@code count} is, from 0 to 1. */
    double share(long count) {
        return calls == 0 ? 0 : (double) count / calls;
    }

    String percent(long count) {
        return String.format(Locale.ROOT, "%.1f%%", 100 * share(count));
    }

    /** The totals in one sentence. */
    String headline() {
        return Words.count(calls, "call") + ": " + Words.number(matched) + " matched"
                + (lenient == 0 ? "" : " (" + Words.number(lenient) + " leniently)")
                + ", " + Words.number(raw) + " raw"
                + (setup == 0 ? "" : " (" + Words.number(setup) + " only set up a wrapper)")
                + (totals.capped() == 0 ? "" : ", " + Words.number(totals.capped()) + " capped")
                + (totals.rounded() == 0
                        ? ""
                        : "; the sizes of " + Words.number(totals.rounded()) + " are estimated, from calls near them");
    }

    private static long count(Capture capture, Predicate<Capture.Row> test) {
        return capture.rows().stream()
                .filter(test)
                .mapToLong(Capture.Row::count)
                .sum();
    }
}
