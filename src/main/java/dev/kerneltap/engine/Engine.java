package dev.kerneltap.engine;

import dev.kerneltap.state.StateReader;
import dev.kerneltap.state.StateWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that is particular to one serving engine: its wordings, its graphs, its flags and its remedies. To add one,
 * implement this and name the class in {@code META-INF/services/dev.kerneltap.engine.Engine}.
 */
public interface Engine {
    /** The value of the label {@code engine}. It is stored. */
    String name();

    /** A regular expression for what its logger prints before each message, which has a time as {@code 21:13:05}. */
    String loggerPrefix();

    /** The messages that it reads. */
    List<Wording> wordings();

    /** The step of a {@link Wording.Kind#STEP} message, or null if the message lacks a figure. */
    @Nullable
    Step step(Message message);

    /** Whether a step only keeps an idle data-parallel group in time with the others. */
    default boolean isIdleStep(Message message) {
        return false;
    }

    /** What a message says of speculative decoding, or of the load at the time; null if nothing. */
    default @Nullable Window window(Message message) {
        return null;
    }

    /** A reader for one more log. */
    Reader reader();

    /** Turns one log's messages, in their order, into what the profile needs. */
    interface Reader {
        /** Returns whether the message was used. One that was cut short and not used comes again when it is whole. */
        boolean read(Message message, ServerEvents events);

        default void save(StateWriter out) {}

        default void load(StateReader in) {}
    }

    /** The graph that each of {@code steps} replays from each of {@code sweeps} that serves it, the target model's first. */
    List<GraphChoice> graphs(ServerSetup setup, List<Sweep> sweeps, EqualSteps steps);

    /** Whether the KV tokens of its steps are only derived from how full the cache is. */
    default boolean isContextStandIn(ServerSetup setup) {
        return false;
    }

    /** Whether all its sweeps run one model, and dummy passes that look like theirs can stand right beside them. */
    default boolean hasStrayPasses() {
        return false;
    }

    /** Whether a draft model's sweeps, which are not announced, follow those of {@code setup}. */
    default boolean hasUnannouncedSweeps(ServerSetup setup) {
        return false;
    }

    /**
     * Why its replayed calls cannot all be known, as a clause; null if they can.
     *
     * @param onlyAttention whether its start-up logged nothing but attention and sampling
     */
    default @Nullable String doubt(ServerSetup setup, boolean onlyAttention) {
        return null;
    }

    /** Whether the graph that a step takes rests on rules that may not be this server's. */
    default boolean isDispatchGuessed(ServerSetup setup) {
        return versionCaveat(setup) != null;
    }

    /** That its version is newer than those whose rules are known, as a clause; otherwise null. */
    default @Nullable String versionCaveat(ServerSetup setup) {
        return null;
    }

    /** The flag that sets the sizes of {@code sweep}, or empty. One that ends in {@code =} takes a JSON list. */
    default String captureFlag(ServerSetup setup, Sweep sweep) {
        return "";
    }

    /** What each size of {@code sweep} must be a multiple of for the engine to keep it as it is. */
    default int captureMultiple(ServerSetup setup, Sweep sweep) {
        return 1;
    }

    /** How to have its steps printed, as a clause. */
    String stepsRemedy();

    /** What the name of a span in a profiler's trace says of a step, or null if it is not one of this engine's steps. */
    default @Nullable StepAnnotation tracedStep(String span) {
        return null;
    }

    /** The size of the graph whose capture a span of a trace, or else its file, is named for; or 0. */
    default int capturedSize(String name) {
        return 0;
    }

    /** How it is asked for a trace, or null if it cannot be. */
    default @Nullable ProfilerApi profiler() {
        return null;
    }
}
