package dev.kerneltap.internals.profile;

import dev.kerneltap.call.Call;
import dev.kerneltap.workload.Outcome;
import dev.kerneltap.workload.Workload;
import org.jspecify.annotations.Nullable;

/**
 * A distinct call, and what matching made of it. One that a {@link KernelPacker} has packed builds both anew at each use,
 * so whoever goes through all kernels keeps the kernel, and not what it gives.
 */
public interface Kernel {
    /** Its signature's id, or its class's. */
    String id();

    Call call();

    Outcome outcome();

    /** The name of the definition that took it, or null. */
    default @Nullable String definition() {
        Workload workload = outcome().workload();
        return workload.matched() ? workload.name() : null;
    }
}
