package dev.kerneltap.report;

import dev.kerneltap.call.Argument;
import dev.kerneltap.call.Value;
import dev.kerneltap.definition.Definition;
import dev.kerneltap.definition.Operand;
import dev.kerneltap.workload.Outcome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The tensors of a call that did not match, beside those that the nearest definition expects.
 *
 * @param definition null if its API has none
 */
record ShapePair(List<String> logged, @Nullable String definition, List<String> expected) {
    private record Subject(String api, Outcome.Kind outcome) {}

    /** Gives each problem of the capture the pair of its most frequent call. */
    static Function<Problem, @Nullable ShapePair> finder(Capture capture) {
        BinaryOperator<Capture.Row> busier = BinaryOperator.maxBy(Comparator.comparingLong(Capture.Row::count)
                .thenComparing(row -> row.call().toString()));
        Map<Subject, Capture.Row> busiest = new HashMap<>();
        for (Capture.Row row : capture.rows()) {
            if (!row.outcome().reasons().isEmpty()) {
                busiest.merge(
                        new Subject(
                                capture.matcher().apiOf(row.call()),
                                row.outcome().kind()),
                        row,
                        busier);
            }
        }
        return problem ->
                of(Objects.requireNonNull(busiest.get(new Subject(problem.api(), problem.outcome()))), capture);
    }

    private static ShapePair of(Capture.Row row, Capture capture) {
        List<String> logged = new ArrayList<>();
        capture.matcher().arguments(row.call()).forEach((name, value) -> addTensors(name, value, logged));
        List<String> named = row.outcome().reasons().stream()
                .map(reason -> String.valueOf(reason.definition()))
                .toList();
        return capture.catalog().definitions().stream()
                .filter(definition -> named.contains(definition.name()))
                .findFirst()
                .map(definition -> new ShapePair(logged, definition.name(), expected(definition)))
                .orElse(new ShapePair(logged, null, List.of()));
    }

    private static void addTensors(String name, Value value, List<String> logged) {
        if (value instanceof Value.Tensor tensor) {
            logged.add(name + " " + tensor.shape() + " " + tensor.dtype());
        } else if (value instanceof Value.Container container) {
            List<Argument> items = container.items();
            for (int i = 0; i < items.size(); i++) {
                addTensors(name + "[" + i + "]", items.get(i).value(), logged);
            }
        }
    }

    private static List<String> expected(Definition definition) {
        Map<String, String> constants = new HashMap<>();
        definition
                .axes()
                .forEach(axis -> axis.value().ifPresent(size -> constants.put(axis.name(), Long.toString(size))));
        return definition.inputs().stream()
                .filter(Operand::isRequiredTensor)
                .map(input -> input.name() + " "
                        + input.shape().stream()
                                .map(axis -> constants.getOrDefault(axis, axis))
                                .toList()
                        + (input.hasDtype() ? " " + input.dtype() : ""))
                .toList();
    }
}
