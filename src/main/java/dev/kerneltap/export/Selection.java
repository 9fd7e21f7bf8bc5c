package dev.kerneltap.export;

import dev.kerneltap.workload.Workload;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;

/**
 * The workloads of one definition, the most telling first: the most frequent shape, then the largest and the smallest
 * size of each axis, then in turn the next most frequent shape and the one farthest from all so far. The order depends
 * on the workloads and their counts alone, so a higher limit only adds to what a lower one chose.
 */
final class Selection implements Iterator<Workload> {
    /** The most frequent first. A shape's second workload, which has other scalars, comes after every first. */
    private final List<Workload> ranked = new ArrayList<>();

    private final Deque<Integer> extremes = new ArrayDeque<>();

    /** Each workload's sizes on a logarithmic scale. */
    private final double[][] points;

    /** The square of the distance to the nearest workload taken, or -1 once it is taken itself. */
    private final double[] distances;

    private int taken;
    private int mostFrequent;
    private boolean frequentNext = true;

    Selection(Map<Workload, Long> calls) {
        Map<List<Workload.Axis>, Long> callsByShape = new HashMap<>();
        calls.forEach((workload, count) -> callsByShape.merge(workload.axes(), count, Long::sum));
        Set<List<Workload.Axis>> shapes = new HashSet<>();
        List<Workload> repeats = new ArrayList<>();
        calls.keySet().stream()
                .sorted(Comparator.<Workload>comparingLong(workload -> -callsByShape.getOrDefault(workload.axes(), 0L))
                        .thenComparing(Selection::sizes, Arrays::compare)
                        .thenComparingLong(workload -> -calls.getOrDefault(workload, 0L))
                        .thenComparing(workload -> workload.inputs().toString()))
                .forEachOrdered(workload -> (shapes.add(workload.axes()) ? ranked : repeats).add(workload));
        repeats.sort(Comparator.comparingLong(workload -> -calls.getOrDefault(workload, 0L)));
        ranked.addAll(repeats);
        points = ranked.stream()
                .map(workload -> Arrays.stream(sizes(workload))
                        .mapToDouble(StrictMath::log)
                        .toArray())
                .toArray(double[][]::new);
        distances = new double[points.length];
        Arrays.fill(distances, Double.MAX_VALUE);
        extremes.add(0);
        for (int axis = 0; points.length > 0 && axis < points[0].length; axis++) {
            extremes.add(extreme(axis, 1));
            extremes.add(extreme(axis, -1));
        }
    }

    @Override
    public boolean hasNext() {
        return taken < ranked.size();
    }

    @Override
    public Workload next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        int chosen = choose();
        for (int i = 0; i < points.length; i++) {
            double distance = 0;
            for (int axis = 0; axis < points[i].length; axis++) {
                double gap = points[i][axis] - points[chosen][axis];
                distance += gap * gap;
            }
            distances[i] = Math.min(distances[i], distance);
        }
        distances[chosen] = -1;
        taken++;
        return ranked.get(chosen);
    }

    private int choose() {
        while (!extremes.isEmpty()) {
            int extreme = extremes.remove();
            if (distances[extreme] >= 0) {
                return extreme;
            }
        }
        while (distances[mostFrequent] < 0) {
            mostFrequent++;
        }
        int chosen = mostFrequent;
        for (int i = chosen; !frequentNext && i < distances.length; i++) {
            chosen = distances[i] > distances[chosen] ? i : chosen;
        }
        frequentNext = !frequentNext;
        return chosen;
    }

    private int extreme(int axis, int direction) {
        int best = 0;
        for (int i = 1; i < ranked.size(); i++) {
            long size = ranked.get(i).axes().get(axis).size();
            best = Long.compare(size, ranked.get(best).axes().get(axis).size()) * direction > 0 ? i : best;
        }
        return best;
    }

    private static long[] sizes(Workload workload) {
        return workload.axes().stream().mapToLong(Workload.Axis::size).toArray();
    }
}
