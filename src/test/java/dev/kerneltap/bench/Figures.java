package dev.kerneltap.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The repeats of one measurement. */
final class Figures {
    private final List<Double> values = new ArrayList<>();

    void add(double value) {
        values.add(value);
        Collections.sort(values);
    }

    double median() {
        return (values.get((values.size() - 1) / 2) + values.get(values.size() / 2)) / 2;
    }

    /** The median and the range. */
    @Override
    public String toString() {
        return "%.2f (%.2f to %.2f)".formatted(median(), values.get(0), values.get(values.size() - 1));
    }
}
