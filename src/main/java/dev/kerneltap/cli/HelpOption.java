package dev.kerneltap.cli;

import picocli.CommandLine.Option;

/** The {@code --help} flag that every command mixes in. */
final class HelpOption {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help and exit.")
    boolean help;
}
