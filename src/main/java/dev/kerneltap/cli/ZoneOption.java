package dev.kerneltap.cli;

import dev.kerneltap.failure.Failure;
import dev.kerneltap.failure.Printable;
import java.time.DateTimeException;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag of every command that takes times, which logs give in no zone. */
final class ZoneOption {
    @Option(
            names = "--log-timezone",
            paramLabel = "ZONE",
            description = "The zone of the logs' clocks, and of a TIME with no offset. Default: this machine's.")
    private @Nullable String zone;

    boolean given() {
        return zone != null;
    }

    ZoneId zone() {
        try {
            return zone == null ? ZoneId.systemDefault() : ZoneId.of(zone);
        } catch (DateTimeException e) {
            throw Failure.usage("--log-timezone is '" + Printable.of(String.valueOf(zone), 100)
                    + "'; give a zone such as UTC, Europe/Berlin or +08:00");
        }
    }
}
