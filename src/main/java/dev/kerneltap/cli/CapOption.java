package dev.kerneltap.cli;

import dev.kerneltap.failure.Failure;
import dev.kerneltap.streams.CaptureTopology;
import java.time.Duration;
import picocli.CommandLine.Option;

/** The flags that bound the ledger and the profile, on the commands that run the topology. */
final class CapOption {
    @Option(
            names = "--ledger-cap",
            paramLabel = "N",
            description = "How many distinct calls to keep exact for each API and partition. Past that, calls whose"
                    + " sizes are within 1%% share a workload, and past five times that, calls that are further apart."
                    + " Default: " + CaptureTopology.DEFAULT_CAP + ".")
    private int cap = CaptureTopology.DEFAULT_CAP;

    @Option(
            names = {"--retention-days", "--profile-days"},
            paramLabel = "N",
            description = "How many days to keep a row of the ledger or a period of the profile after its last line has"
                    + " arrived. Default: 30.")
    private long profileDays = CaptureTopology.DEFAULT_PROFILE_RETENTION.toDays();

    Duration retention() {
        if (profileDays < 1 || profileDays > 36_500) {
            throw Failure.usage("--retention-days is " + profileDays + "; give a number from 1 to 36500");
        }
        return Duration.ofDays(profileDays);
    }

    int cap() {
        if (cap < 1) {
            throw Failure.usage("--ledger-cap is " + cap + "; give a number of at least 1");
        }
        return cap;
    }
}
