package dev.kerneltap.workload;

import dev.kerneltap.definition.Catalog;
import dev.kerneltap.testing.Invocation;
import dev.kerneltap.testing.Kernel;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Matches one call, and shows the outcome as {@code STRICT name axis=size | tensor scalar=value}. */
final class Matching {
    private Matching() {}

    static Outcome outcome(MatchSettings settings, Invocation call, Kernel... kernels) {
        Catalog catalog =
                Catalog.of(Arrays.stream(kernels).map(Kernel::definition).toList());
        return new Matcher(catalog, settings).match(call.call());
    }

    static Outcome outcome(Invocation call, Kernel... kernels) {
        return outcome(MatchSettings.defaults(), call, kernels);
    }

    static String match(Invocation call, Kernel... kernels) {
        return show(outcome(call, kernels));
    }

    static String show(Outcome outcome) {
        Workload workload = outcome.workload();
        return Stream.of(
                        Stream.of(outcome.kind().name(), workload.name()),
                        workload.axes().stream().map(axis -> axis.name() + "=" + axis.size()),
                        Stream.of("|"),
                        workload.inputs().stream().map(input -> input.name() + value(input.input())))
                .flatMap(words -> words)
                .collect(Collectors.joining(" "));
    }

    private static String value(Input input) {
        return input instanceof Input.Numeric number
                ? "=" + number.text()
                : input instanceof Input.Bool bool ? "=" + bool.value() : "";
    }
}
