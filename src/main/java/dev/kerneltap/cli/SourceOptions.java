package dev.kerneltap.cli;

import dev.kerneltap.call.Call;
import dev.kerneltap.call.Signature;
import dev.kerneltap.call.Totals;
import dev.kerneltap.definition.Catalog;
import dev.kerneltap.failure.Failure;
import dev.kerneltap.report.Capture;
import dev.kerneltap.workload.Matcher;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;

/** The flags that name a capture: log files with their definitions, or a cluster. */
final class SourceOptions {
    @Mixin
    private LogOptions logs;

    @Mixin
    private TraceOptions traces;

    @Mixin
    private KafkaOptions kafka;

    @Mixin
    private MatchOptions matching;

    Capture read(CommandSpec spec) throws IOException {
        // A source on the command line wins over one that came from a variable or the configuration file.
        boolean brokerTyped = spec.commandLine().getParseResult().hasMatchedOption("--bootstrap-server");
        if (brokerTyped && spec.commandLine().getParseResult().hasMatchedOption("--log-file")) {
            throw Failure.usage("give --log-file or --bootstrap-server, not both");
        }
        if (logs.given() && !brokerTyped) {
            return fromFiles(spec);
        }
        if (!kafka.given()) {
            throw Failure.usage("no capture to read; give --log-file and --trace-dir, or --bootstrap-server");
        }
        if (spec.commandLine().getParseResult().hasMatchedOption("--trace-dir")) {
            throw Failure.usage("a live capture has its own definitions; leave out --trace-dir, and add to them with"
                    + " 'kerneltap definitions publish'");
        }
        PrintWriter err = spec.commandLine().getErr();
        return LiveCapture.read(
                kafka.cluster(), matching.settings(), matching.given(), warning -> err.println("warning: " + warning));
    }

    /** Fails if the capture is empty, which exit status 1 says. */
    static void requireCalls(Capture capture) {
        if (capture.calls() == 0) {
            throw Failure.of(
                    "the capture holds no FlashInfer calls; were the logs written with FLASHINFER_LOGLEVEL=3?");
        }
    }

    private Capture fromFiles(CommandSpec spec) throws IOException {
        Catalog catalog = traces.catalog(spec);
        Matcher matcher = new Matcher(catalog, matching.settings());
        Map<Signature, long[]> counts = new HashMap<>();
        Totals totals = logs.read(spec, signature -> counts.computeIfAbsent(signature, key -> new long[1])[0]++);
        List<Capture.Row> rows = new ArrayList<>(counts.size());
        counts.forEach((signature, count) -> {
            Call call = signature.call();
            rows.add(new Capture.Row(call, count[0], matcher.match(call)));
        });
        return new Capture(rows, totals, catalog, matcher);
    }
}
