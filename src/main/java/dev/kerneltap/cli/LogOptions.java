package dev.kerneltap.cli;

import dev.kerneltap.call.CallReader;
import dev.kerneltap.call.Signature;
import dev.kerneltap.call.Totals;
import dev.kerneltap.failure.Failure;
import dev.kerneltap.log.LogFile;
import dev.kerneltap.log.LogFiles;
import dev.kerneltap.log.Prefixes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The flags that say which logs to read. */
final class LogOptions {
    @Option(
            names = "--log-file",
            paramLabel = "LOG",
            description = "A log written with FLASHINFER_LOGLEVEL=3 or more: a file, a .gz, a folder, a quoted glob,"
                    + " or - for standard input. Can be repeated.")
    private List<String> values = new ArrayList<>();

    @Mixin
    private PrefixOption prefix;

    boolean given() {
        return !values.isEmpty();
    }

    /** The values as they were given. */
    List<String> values() {
        return List.copyOf(values);
    }

    List<LogFile> files() throws IOException {
        if (!given()) {
            throw Failure.usage("no log to read; name one with --log-file");
        }
        return LogFiles.resolve(values);
    }

    Prefixes prefixes() {
        return prefix.prefixes();
    }

    /** Gives {@code calls} every call of every log, and shows progress and warnings on standard error. */
    Totals read(CommandSpec spec, Consumer<Signature> calls) throws IOException {
        List<LogFile> files = files();
        Prefixes prefixes = prefixes();
        long size = 0;
        for (LogFile file : files) {
            size += file.size();
        }
        DamageLog damage = new DamageLog(spec.commandLine().getErr());
        try (Progress progress = new Progress("Reading", size)) {
            for (LogFile file : files) {
                CallReader.read(file, prefixes, damage.receiver(file, calls), progress::advance);
            }
        }
        return damage.finish();
    }
}
