package dev.kerneltap.event.internals;

import dev.kerneltap.call.Call;
import dev.kerneltap.internals.profile.Example;
import dev.kerneltap.workload.Outcome;

/** What {@code profile} says of one of a server's calls. {@code since} is its {@link Example}'s. */
public record DescribedCall(Call call, Outcome outcome, long since) {}
