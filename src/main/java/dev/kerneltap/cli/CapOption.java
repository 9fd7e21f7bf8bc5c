package dev.kerneltap.cli;

import dev.kerneltap.failure.Failure;
import dev.kerneltap.streams.CaptureTopology;
import picocli.CommandLine.Option;

/** The flag that bounds the ledger, on the commands that run the topology. */
final class CapOption {
    @Option(
            names = "--ledger-cap",
            paramLabel = "N",
            description = "How many distinct calls to keep for each API and partition. Past that, only those of a new"
                    + " size class are kept, and the rest are counted. Default: " + CaptureTopology.DEFAULT_CAP + ".")
    private int cap = CaptureTopology.DEFAULT_CAP;

    int cap() {
        if (cap < 1) {
            throw Failure.usage("--ledger-cap is " + cap + "; give a number of at least 1");
        }
        return cap;
    }
}
