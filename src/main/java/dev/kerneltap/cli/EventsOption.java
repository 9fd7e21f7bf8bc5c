package dev.kerneltap.cli;

import picocli.CommandLine.Option;

/** The flag that spares the brokers an event for each call, on the commands that run the topology. */
final class EventsOption {
    @Option(
            names = "--no-call-events",
            description = "Write nothing to workloads.matched and workloads.raw, which have an event for each call."
                    + " No count or file rests on them.")
    private boolean noCallEvents;

    boolean callEvents() {
        return !noCallEvents;
    }
}
