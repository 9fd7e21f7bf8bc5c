package dev.kerneltap.export.internals;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Chooses a few of a definition's workloads to stand for all. Each call goes to the chosen workload nearest to its own,
 * and a workload's weight is the calls that go to it.
 *
 * <p>Distance is the difference in operations plus that in bytes, each as a part of the definition's total. A roofline
 * is the larger of the two times a constant, so the sum of all calls' distances bounds the relative error of the
 * weighted time on every GPU at once. The busiest and the costliest workload come first, and each further one is the one
 * that shrinks that sum most. So a higher limit only adds to what a lower one chose.
 */
final class Selection {
    /** What it is worth to have a workload itself, and not just one of the same cost: a part of that cost. */
    private static final double EXACTNESS = 0.1;

    /** Real index tensors outweigh a somewhat better position. */
    private static final double DUMP_BONUS = 1.5;

    /** How many workloads, spread evenly over the error that is left, are compared for each place. */
    private static final int SHORTLIST = 16;

    private final List<Choice> choices;
    private final double[][] points;
    private final double[] distances;

    /** For each workload the chosen one that stands for it, or -1 while there is none. */
    private final int[] nearest;

    private final boolean[] tried;
    private final boolean[] unfit;

    /** @param choices in {@link Choice#ORDER}, which breaks all ties */
    Selection(List<Choice> choices) {
        this.choices = choices;
        points = points(choices);
        distances = Arrays.stream(points).mapToDouble(point -> 1 + size(point)).toArray();
        nearest = new int[points.length];
        Arrays.fill(nearest, -1);
        tried = new boolean[points.length];
        unfit = new boolean[points.length];
    }

    /** Counts a workload as chosen, because the dataset has it already. */
    void take(int chosen) {
        tried[chosen] = true;
        for (int i = 0; i < points.length; i++) {
            double distance = distance(i, chosen);
            boolean tie = distance == distances[i] && chosen < nearest[i];
            if (i == chosen || nearest[i] < 0 || (nearest[i] != i && (distance < distances[i] || tie))) {
                distances[i] = distance;
                nearest[i] = chosen;
            }
        }
    }

    /** Chooses up to {@code places} more. One that {@code fits} refuses is out, and nothing stands for its calls. */
    void choose(int places, IntPredicate fits) {
        List<Integer> first = List.of(greatest(this::calls), greatest(i -> calls(i) * size(points[i])));
        int left = places;
        if (places >= untried().count()) {
            // All get a place, so there is nothing to compare.
            untried().boxed().sorted(Comparator.comparingDouble(i -> -calls(i))).forEach(i -> offer(i, fits));
        }
        while (left > 0 && untried().findAny().isPresent()) {
            for (int next : shortlist(first)) {
                if (offer(next, fits)) {
                    left--;
                    break;
                }
            }
        }
    }

    /** For each chosen workload, by its index, all the calls that it stands for. */
    Map<Integer, Load> weights() {
        Map<Integer, Load> weights = new TreeMap<>();
        for (int i = 0; i < nearest.length; i++) {
            if (nearest[i] >= 0 && !unfit[i]) {
                weights.merge(nearest[i], choices.get(i).load(), Load::plus);
            }
        }
        return weights;
    }

    private boolean offer(int candidate, IntPredicate fits) {
        tried[candidate] = true;
        unfit[candidate] = !fits.test(candidate);
        if (!unfit[candidate]) {
            take(candidate);
        }
        return !unfit[candidate];
    }

    /** The best first. */
    private List<Integer> shortlist(List<Integer> first) {
        List<Integer> due = first.stream().filter(i -> !tried[i]).limit(1).toList();
        if (!due.isEmpty()) {
            return due;
        }
        Map<Integer, Double> gains = new TreeMap<>();
        IntStream.concat(
                        spreadOver(untried().toArray()),
                        spreadOver(untried().filter(this::isDumped).toArray()))
                .forEach(i -> gains.computeIfAbsent(i, this::gain));
        return gains.keySet().stream()
                .sorted(Comparator.comparingDouble(i -> -gains.getOrDefault(i, 0.0)))
                .toList();
    }

    /** The one with the most error, and those at which the running sum of errors passes each of its even steps. */
    private IntStream spreadOver(int[] open) {
        IntStream.Builder picked = IntStream.builder();
        double step = Arrays.stream(open).mapToDouble(this::error).sum() / SHORTLIST;
        double sum = step / 2;
        for (int i : open) {
            sum += error(i);
            if (step > 0 && sum >= step) {
                picked.add(i);
                sum %= step;
            }
        }
        Arrays.stream(open)
                .reduce((best, i) -> error(i) > error(best) ? i : best)
                .ifPresent(picked::add);
        return picked.build();
    }

    private double gain(int candidate) {
        double gain = 0;
        for (int i = 0; i < points.length; i++) {
            gain += unfit[i] ? 0 : calls(i) * Math.max(0, distances[i] - distance(i, candidate));
        }
        return isDumped(candidate) ? gain * DUMP_BONUS : gain;
    }

    private double distance(int from, int to) {
        double distance = from == to ? 0 : EXACTNESS * size(points[from]);
        for (int i = 0; i < points[from].length; i++) {
            distance += Math.abs(points[from][i] - points[to][i]);
        }
        return distance;
    }

    private double error(int i) {
        return calls(i) * distances[i];
    }

    private double calls(int i) {
        return (double) choices.get(i).load().calls();
    }

    private boolean isDumped(int i) {
        return !choices.get(i).specimen().dumped().isEmpty();
    }

    private IntStream untried() {
        return IntStream.range(0, tried.length).filter(i -> !tried[i]);
    }

    private int greatest(IntToDoubleFunction measure) {
        return IntStream.range(0, points.length)
                .reduce((best, i) -> measure.applyAsDouble(i) > measure.applyAsDouble(best) ? i : best)
                .orElseThrow();
    }

    private static double size(double[] point) {
        double size = 0;
        for (double part : point) {
            size += part;
        }
        return size;
    }

    /** One call's operations and bytes, and its time where that is measured. With no formula, its sizes stand in. */
    private static double[][] points(List<Choice> choices) {
        boolean costed = choices.stream().allMatch(choice -> choice.load().bytes() > 0);
        boolean measured = choices.stream().anyMatch(choice -> choice.load().measured());
        double[][] points = new double[choices.size()][];
        for (int i = 0; i < points.length; i++) {
            Load load = choices.get(i).load();
            points[i] = costed
                    ? DoubleStream.of(load.flops(), load.bytes(), measured ? load.seconds() : 0)
                            .map(total -> total / load.calls())
                            .toArray()
                    : Arrays.stream(choices.get(i).sizes()).asDoubleStream().toArray();
        }
        for (int part = 0; part < points[0].length; part++) {
            double total = 0;
            for (int i = 0; i < points.length; i++) {
                total += points[i][part] * choices.get(i).load().calls();
            }
            for (double[] point : points) {
                point[part] = total > 0 ? point[part] / total : 0;
            }
        }
        return points;
    }
}
