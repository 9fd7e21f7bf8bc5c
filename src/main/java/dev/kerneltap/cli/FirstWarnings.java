package dev.kerneltap.cli;

import dev.kerneltap.failure.Printable;
import java.io.PrintWriter;
import java.util.function.Consumer;
import picocli.CommandLine.Model.CommandSpec;

/** Prints a command's first warnings, with control characters made harmless, so that bad input cannot flood a terminal. */
final class FirstWarnings implements Consumer<String> {
    private static final int MOST = 20;

    private final PrintWriter err;
    private long count;

    FirstWarnings(CommandSpec spec) {
        this.err = spec.commandLine().getErr();
    }

    @Override
    public void accept(String warning) {
        count++;
        if (count <= MOST) {
            err.println("warning: " + Printable.of(warning));
        } else if (count == MOST + 1) {
            err.println("warning: there are more warnings; only the first " + MOST + " are shown");
        }
    }
}
