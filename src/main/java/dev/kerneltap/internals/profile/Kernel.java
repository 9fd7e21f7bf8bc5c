package dev.kerneltap.internals.profile;

import dev.kerneltap.call.Call;
import dev.kerneltap.workload.Outcome;

/**
 * A distinct call, and what matching made of it. One that a {@link KernelPacker} has packed builds both anew at each use,
 * so whoever goes through all kernels keeps the kernel, and not what it gives.
 */
public interface Kernel {
    /** Its signature's id, or its class's. */
    String id();

    Call call();

    Outcome outcome();
}
