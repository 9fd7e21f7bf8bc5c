package dev.kerneltap.report;

import dev.kerneltap.workload.Outcome;
import dev.kerneltap.workload.Workload;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * How the definitions of one name were used.
 *
 * @param workloads how many distinct lines its calls make
 * @param shapes the most frequent, in that order
 * @param axes the variable axes, by name
 */
public record Usage(String name, long calls, long lenient, int workloads, List<Shape> shapes, List<AxisSpread> axes) {
    private static final int SHAPES = 5;

    /** One set of sizes for the variable axes. */
    public record Shape(List<Workload.Axis> axes, long calls) {
        String text() {
            return axes.isEmpty()
                    ? "(no variable axis)"
                    : axes.stream().map(axis -> axis.name() + "=" + axis.size()).collect(Collectors.joining(" "));
        }

        private long[] sizes() {
            return axes.stream().mapToLong(Workload.Axis::size).toArray();
        }
    }

    static Usage of(String name, List<Capture.Row> rows) {
        long calls = 0;
        long lenient = 0;
        Set<Workload> workloads = new HashSet<>();
        Map<List<Workload.Axis>, Long> shapes = new HashMap<>();
        Map<String, NavigableMap<Long, Long>> sizes = new TreeMap<>();
        for (Capture.Row row : rows) {
            Workload workload = row.outcome().workload();
            calls += row.count();
            lenient += row.outcome().kind() == Outcome.Kind.LENIENT ? row.count() : 0;
            workloads.add(workload);
            shapes.merge(workload.axes(), row.count(), Long::sum);
            for (Workload.Axis axis : workload.axes()) {
                sizes.computeIfAbsent(axis.name(), key -> new TreeMap<>()).merge(axis.size(), row.count(), Long::sum);
            }
        }
        return new Usage(
                name,
                calls,
                lenient,
                workloads.size(),
                shapes.entrySet().stream()
                        .map(shape -> new Shape(shape.getKey(), shape.getValue()))
                        .sorted(Comparator.comparingLong(Shape::calls)
                                .reversed()
                                .thenComparing(Shape::sizes, Arrays::compare)
                                .thenComparing(Shape::text))
                        .limit(SHAPES)
                        .toList(),
                sizes.entrySet().stream()
                        .map(axis -> AxisSpread.of(axis.getKey(), axis.getValue()))
                        .toList());
    }
}
