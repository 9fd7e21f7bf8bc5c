package dev.kerneltap.engine;

import dev.kerneltap.state.StateReader;
import dev.kerneltap.state.StateWriter;
import dev.kerneltap.state.StoredFormat;

/**
 * Printed steps of one kind and size.
 *
 * @param size in the unit of the sweeps that serve them: requests for SGLang's decode steps, and otherwise tokens
 * @param tokensEach the tokens of each request if all may have as many, or else 0
 * @param padded the graph's size if the line gives it, or else 0
 * @param withContext for how many of the steps the KV tokens are known; {@code context} is their sum
 */
public record EqualSteps(
        StepPhase phase,
        Route route,
        int size,
        int tokensEach,
        int padded,
        long count,
        long withContext,
        long context) {
    private static final double LOG_2 = StrictMath.log(2);

    /** What a step's line says of graphs. The names are stored. */
    public enum Route {
        EAGER,
        /** It replayed the smallest graph that holds it. */
        GRAPH,
        /** The line names the kind of graph and its size. */
        FULL,
        PIECEWISE,
        /** The line does not say, so the engine's rule does. */
        UNSAID;

        public boolean isGraph() {
            return this != EAGER && this != UNSAID;
        }
    }

    /** Steps with {@code contextEach} KV tokens each, or with an unknown number if that is not positive. */
    public static EqualSteps of(StepPhase phase, Route route, int size, int padded, long count, long contextEach) {
        long known = contextEach > 0 ? count : 0;
        return new EqualSteps(phase, route, size, 0, padded, count, known, contextEach * known);
    }

    public EqualSteps withTokensEach(int tokens) {
        return new EqualSteps(phase, route, size, tokens, padded, count, withContext, context);
    }

    /** Whether they are a row of a table that sums steps up, which alone names their graph's size. */
    public boolean isSummary() {
        return padded > 0;
    }

    /** Equal for steps that add up, and ordered as they are stored. Their spread of contexts survives the sum. */
    public String kind() {
        return phase + " " + route + " " + size + " " + tokensEach + " " + padded + " "
                + contextBucket((double) context / (double) withContext);
    }

    /** There are four buckets to each doubling, and one for a mean that is not a number. A sum stays in its bucket. */
    public static int contextBucket(double mean) {
        return mean >= 1 ? (int) (4 * StrictMath.log(mean) / LOG_2) : -1;
    }

    public EqualSteps plus(EqualSteps other) {
        return new EqualSteps(
                phase,
                route,
                size,
                tokensEach,
                padded,
                count + other.count,
                withContext + other.withContext,
                context + other.context);
    }

    public void save(StateWriter out) {
        out.writeString(phase.name()).writeString(route.name()).writeLong(size).writeLong(tokensEach);
        out.writeLong(padded).writeLong(count).writeLong(withContext).writeLong(context);
    }

    public static EqualSteps load(StateReader in) {
        StepPhase phase = StepPhase.valueOf(in.readString());
        Route route = Route.valueOf(in.readString());
        int size = in.readInt();
        int tokensEach = in.version() >= StoredFormat.RELEASE_0_2 ? in.readInt() : phase == StepPhase.DECODE ? 1 : 0;
        return new EqualSteps(
                phase, route, size, tokensEach, in.readInt(), in.readLong(), in.readLong(), in.readLong());
    }
}
