package dev.kerneltap.cli;

import dev.kerneltap.failure.Failure;
import dev.kerneltap.failure.Printable;
import dev.kerneltap.internals.io.CsvOutput;
import dev.kerneltap.internals.io.JsonOutput;
import dev.kerneltap.internals.profile.Profile;
import dev.kerneltap.internals.profile.ProfileNotes;
import dev.kerneltap.internals.profile.ProfileRow;
import dev.kerneltap.internals.profile.Query;
import dev.kerneltap.internals.profile.RowFields;
import dev.kerneltap.report.Words;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        description = "Show what servers truly ran, inside CUDA graphs too, by definition and shape.",
        sortOptions = false,
        footerHeading = "%nExamples:%n",
        footer = {
            "  kerneltap profile --log-file logs --trace-dir traces",
            "  kerneltap profile --bootstrap-server kafka:9092 --since 2h --by model",
            "  kerneltap profile --data-dir workloads --where server=a --format jsonl"
        })
final class ProfileCommand implements Callable<Integer> {
    private enum Layout {
        TABLE,
        JSONL,
        CSV
    }

    @Spec
    private CommandSpec spec;

    @Mixin
    private SourceOptions source;

    @Mixin
    private QueryOptions selection;

    @Option(names = "--format", paramLabel = "FORMAT", description = "table, jsonl or csv. Default: table.")
    private String format = "table";

    @Mixin
    HelpOption help;

    @Override
    public Integer call() throws IOException {
        Layout layout = layout();
        Query query = selection.query();
        Profile all = source.read(spec, query, false).profile();
        String by = selection.by(all);
        Profile profile = QueryOptions.select(all, query, spec);
        List<ProfileRow> rows = profile.rows(by);
        PrintWriter out = spec.commandLine().getOut();
        PrintWriter err = spec.commandLine().getErr();
        switch (layout) {
            case TABLE -> out.print(table(rows));
            case JSONL -> {
                for (ProfileRow row : rows) {
                    out.print(JsonOutput.text(RowFields.of(row, by), false, UnaryOperator.identity()));
                }
            }
            case CSV ->
                CsvOutput.write(rows.stream().map(row -> RowFields.of(row, by)).toList(), out);
        }
        out.flush();
        for (String gap : ProfileNotes.gaps(profile)) {
            err.println("warning: " + Printable.of(gap));
        }
        for (String reach : ProfileNotes.reach(profile)) {
            err.println("note: " + Printable.of(reach));
        }
        if (all.kernels().isEmpty() && !query.narrows()) {
            throw Failure.of(
                    "the capture holds no FlashInfer calls; were the logs written with FLASHINFER_LOGLEVEL=3?");
        }
        if (rows.isEmpty()) {
            err.println(
                    query.narrows()
                            ? "note: no call is in the selection"
                            : "note: every call is start-up's; --include-startup shows them");
        }
        return 0;
    }

    static String table(Profile profile) {
        return table(profile.rows(null));
    }

    private static String table(List<ProfileRow> rows) {
        StringBuilder text = new StringBuilder("%15s %15s  %s\n".formatted("CALLS", "REPLAYED", "KERNEL AND SHAPE"));
        for (ProfileRow row : rows) {
            String calls =
                    (row.estimated() ? "~" : "") + Words.number(row.calls()) + (row.incomplete() == null ? "" : "+");
            String name = (row.group() == null ? "" : row.group() + ": ") + row.name() + " " + row.sizes();
            text.append("%15s %15s  %s\n".formatted(calls, Words.number(row.replayed()), Printable.of(name)));
        }
        return text.toString();
    }

    private Layout layout() {
        try {
            return Layout.valueOf(format.toUpperCase(Locale.ROOT));
        } catch (IllegalArgumentException e) {
            throw Failure.usage("--format is '" + Printable.of(format, 100) + "'; give table, jsonl or csv");
        }
    }
}
