package dev.kerneltap.cli;

import dev.kerneltap.export.Export;
import dev.kerneltap.export.ExportSummary;
import dev.kerneltap.failure.Failure;
import dev.kerneltap.internals.profile.Query;
import dev.kerneltap.report.Capture;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        description = "Write a dataset that flashinfer-bench loads and runs, from log files or a live capture.",
        sortOptions = false,
        footerHeading = "%nExamples:%n",
        footer = {
            "  kerneltap export --log-file api.log --trace-dir traces --output-dir dataset",
            "  kerneltap export --bootstrap-server localhost:9092 --output-dir dataset"
        })
final class ExportCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private SourceOptions source;

    @Option(
            names = "--output-dir",
            required = true,
            paramLabel = "DIR",
            description = "The dataset's folder. What it holds already is kept.")
    private Path outputDir;

    @Option(
            names = "--max-workloads",
            paramLabel = "N",
            description = "The most workloads for one definition, earlier exports included. Default: ${DEFAULT-VALUE}")
    private int maxWorkloads = 20;

    @Mixin
    HelpOption help;

    @Override
    public Integer call() throws IOException {
        if (maxWorkloads < 1) {
            throw Failure.usage("--max-workloads is " + maxWorkloads + "; give 1 or more");
        }
        if (Files.exists(outputDir) && !Files.isDirectory(outputDir)) {
            throw Failure.usage(outputDir + " is not a folder; give --output-dir a folder, or a new name");
        }
        Capture capture = source.read(spec, Query.ALL, true).logged(Query.ALL);
        SourceOptions.requireCalls(capture);
        PrintWriter err = spec.commandLine().getErr();
        if (capture.totals().capped() > 0) {
            err.println("warning: " + capture.totals().capped() + " calls were past the ledger's cap and cannot be"
                    + " exported; raise --ledger-cap, or export from the log files");
        }
        ExportSummary summary =
                Export.write(capture, outputDir, maxWorkloads, warning -> err.println("warning: " + warning));
        spec.commandLine().getOut().print(summary.text(outputDir));
        spec.commandLine().getOut().flush();
        if (summary.isEmpty()) {
            throw Failure.of(
                    capture.catalog().definitions().isEmpty()
                            ? "nothing to export, since there are no definitions; give --trace-dir, or for a live"
                                    + " capture run 'kerneltap definitions publish'"
                            : "nothing to export, since no call made a valid workload; 'kerneltap report' has the fixes");
        }
        return 0;
    }
}
