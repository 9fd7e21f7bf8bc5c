package dev.kerneltap.internals.profile;

import dev.kerneltap.call.Call;
import dev.kerneltap.workload.Outcome;
import org.jspecify.annotations.Nullable;

/** A distinct call, and what matching made of it. {@code id} is its signature's. */
public record Kernel(String id, Call call, Outcome outcome) {
    /** The name of the definition that took it, or null. */
    public @Nullable String definition() {
        return outcome.workload().matched() ? outcome.workload().name() : null;
    }
}
