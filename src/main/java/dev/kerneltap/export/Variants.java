package dev.kerneltap.export;

import dev.kerneltap.definition.Definition;
import dev.kerneltap.report.Capture;
import dev.kerneltap.report.Explanation;
import dev.kerneltap.report.Report;
import dev.kerneltap.workload.LoggedInputs;
import dev.kerneltap.workload.Outcome;
import dev.kerneltap.workload.Reason;
import dev.kerneltap.workload.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Sorts a capture's calls into valid workloads of repaired definitions, and those that are left out. */
final class Variants {
    /** A repaired definition with its workloads, and the calls of each. */
    record Variant(GivenDefinition source, Definition repaired, Map<Workload, Long> calls) {
        long total() {
            return calls.values().stream().mapToLong(Long::longValue).sum();
        }

        /** Solutions are written for a curated definition's name, which therefore goes only with its very inputs. */
        boolean mayKeepName() {
            return !source.isCurated()
                    || Dataset.interfaceOf(repaired).equals(Dataset.interfaceOf(source.definition()));
        }
    }

    private final Capture capture;
    private final LeftOut leftOut;

    /** By name and interface, so that definitions which differ only in what was repaired become one. */
    private final Map<String, Variant> variants = new TreeMap<>();

    private Variants(Capture capture, LeftOut leftOut) {
        this.capture = capture;
        this.leftOut = leftOut;
    }

    /** In the order of their names. Of those with one name, the busiest comes first. */
    static List<Variant> of(Capture capture, LeftOut leftOut) {
        Variants sorter = new Variants(capture, leftOut);
        Map<String, List<Definition>> byStructure =
                capture.catalog().definitions().stream().collect(Collectors.groupingBy(Definition::structure));
        sorter.strictRows()
                .forEach((structure, rows) -> sorter.add(byStructure.getOrDefault(structure, List.of()), rows));
        return sorter.variants.values().stream()
                .filter(variant -> !variant.calls().isEmpty())
                .sorted(Comparator.<Variant, String>comparing(
                                variant -> variant.repaired().name())
                        .thenComparingLong(variant -> -variant.total()))
                .toList();
    }

    /** By the structure of their definition. A lenient match is left out: its tensors are not the definition's. */
    private Map<String, List<Capture.Row>> strictRows() {
        Map<String, List<Capture.Row>> rows = new TreeMap<>();
        for (Capture.Row row : capture.rows()) {
            Outcome outcome = row.outcome();
            Definition definition =
                    outcome.definitionKey() == null ? null : capture.catalog().get(outcome.definitionKey());
            if (outcome.kind() == Outcome.Kind.RAW) {
                if (!Report.isSetup(row)) {
                    leftOut.api(capture.matcher().apiOf(row.call()), causes(row), row.count());
                }
            } else if (definition == null) {
                leftOut.definition(
                        outcome.workload().name(),
                        "it was deleted; export again once the capture has caught up",
                        row.count());
            } else if (!outcome.reasons().isEmpty()) {
                leftOut.workload(outcome.workload(), causes(row), row.count());
            } else {
                rows.computeIfAbsent(definition.structure(), key -> new ArrayList<>())
                        .add(row);
            }
        }
        return rows;
    }

    private void add(List<Definition> alike, List<Capture.Row> rows) {
        GivenDefinition source;
        try {
            source = GivenDefinition.of(alike);
        } catch (UnfitException e) {
            rows.forEach(row -> leftOut.definition(alike.get(0).name(), e.reason(), row.count()));
            return;
        }
        Map<Form, Map<Sample, List<Capture.Row>>> byForm = new TreeMap<>(Comparator.comparing(Form::toString));
        for (Capture.Row row : rows) {
            try {
                Sample sample = Sample.of(source, logged(row, source));
                byForm.computeIfAbsent(sample.form(), form -> new HashMap<>())
                        .computeIfAbsent(sample, key -> new ArrayList<>())
                        .add(row);
            } catch (UnfitException e) {
                leftOut.workload(row.outcome().workload(), e.reason(), row.count());
            }
        }
        byForm.forEach((form, samples) -> add(source, form, samples));
    }

    private void add(GivenDefinition source, Form form, Map<Sample, List<Capture.Row>> samples) {
        Definition repaired;
        try {
            repaired = Repair.of(source, form);
        } catch (UnfitException e) {
            samples.values().stream()
                    .flatMap(List::stream)
                    .forEach(row -> leftOut.definition(source.definition().name(), e.reason(), row.count()));
            return;
        }
        Variant variant = variants.computeIfAbsent(
                repaired.name() + "@" + Dataset.interfaceOf(repaired),
                key -> new Variant(source, repaired, new HashMap<>()));
        samples.forEach((sample, rows) -> {
            try {
                Workload workload = sample.workload(variant.repaired());
                rows.forEach(row -> variant.calls().merge(workload, row.count(), Long::sum));
            } catch (UnfitException e) {
                rows.forEach(row -> leftOut.workload(row.outcome().workload(), e.reason(), row.count()));
            }
        });
    }

    private LoggedInputs logged(Capture.Row row, GivenDefinition source) throws UnfitException {
        LoggedInputs logged = capture.matcher().loggedInputs(row.call(), source.definition());
        if (logged == null) {
            throw new UnfitException(
                    "the application matched it with other parameter names; give export its --signatures");
        }
        return logged;
    }

    private String causes(Capture.Row row) {
        String api = capture.matcher().apiOf(row.call());
        return row.outcome().reasons().stream()
                .map(reason -> reason.kind() == Reason.Kind.STALE_PLAN
                        ? "the last logged plan is for another batch, so the sizes of the index tensors are not known"
                        : Explanation.of(reason, api, capture.catalog()).cause())
                .collect(Collectors.joining("; "));
    }
}
