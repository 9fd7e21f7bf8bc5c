package dev.kerneltap.cli;

import dev.kerneltap.log.Prefixes;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag for a line prefix that is not known, on every command that reads lines. */
final class PrefixOption {
    @Option(
            names = "--prefix-pattern",
            paramLabel = "REGEX",
            description = "A line prefix to remove, beside those of vLLM, Ray, srun, torchrun, mpirun, Compose and"
                    + " kubectl. A group (?<writer>...) tells processes apart.")
    private @Nullable String pattern;

    Prefixes prefixes() {
        return pattern == null ? Prefixes.KNOWN : Prefixes.with(pattern);
    }
}
