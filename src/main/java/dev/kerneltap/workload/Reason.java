package dev.kerneltap.workload;

import org.jspecify.annotations.Nullable;

/**
 * One way in which a call disagrees with a definition, or why there was none to try. Fields that do not apply to the
 * kind are null.
 *
 * @param expected what the definition asks for
 * @param found what the log has
 */
public record Reason(
        Kind kind,
        @Nullable String definition,
        @Nullable String input,
        @Nullable String axis,
        @Nullable String expected,
        @Nullable String found) {

    /** The names are published in events, so they are only ever added to. */
    public enum Kind {
        NO_DEFINITION,
        RANK,
        CONSTANT,
        DTYPE,
        ALIASED_AXIS,
        REVERSED_DIMENSIONS,
        MISSING_INPUT,
        ROUTING_METHOD,
        STALE_PLAN,
        TRUNCATED_BLOCK
    }
}
