package dev.kerneltap.export;

import dev.kerneltap.definition.Definition;
import dev.kerneltap.disk.DurableFiles;
import dev.kerneltap.disk.LockFile;
import dev.kerneltap.export.Variants.Variant;
import dev.kerneltap.failure.Failure;
import dev.kerneltap.failure.Printable;
import dev.kerneltap.report.Capture;
import dev.kerneltap.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Adds the workloads of a capture to a dataset in flashinfer-bench's layout. */
public final class Export {
    private static final String LOCK = ".kerneltap-export.lock";

    private final Dataset dataset;
    private final int limit;
    private final Consumer<String> warnings;
    private final LeftOut leftOut = new LeftOut();
    private final List<ExportSummary.Row> rows = new ArrayList<>();

    private Export(Dataset dataset, int limit, Consumer<String> warnings) {
        this.dataset = dataset;
        this.limit = limit;
        this.warnings = warnings;
    }

    /** Leaves at most {@code limit} workloads from exports, earlier ones included, in each definition's file. */
    public static ExportSummary write(Capture capture, Path folder, int limit, Consumer<String> warnings) {
        try (LockFile ignored = LockFile.tryAcquire(folder.resolve(LOCK))
                .orElseThrow(() -> Failure.of("another export is writing to " + folder + "; wait until it ends"))) {
            return new Export(new Dataset(folder, warnings), limit, warnings).write(capture);
        } catch (IOException e) {
            throw Failure.of(
                    "cannot write the dataset in " + folder + ": " + DurableFiles.reason(e)
                            + "; mend that and export again, or give another --output-dir",
                    e);
        }
    }

    private ExportSummary write(Capture capture) throws IOException {
        for (Variant variant : Variants.of(capture, leftOut)) {
            try {
                write(variant);
            } catch (UnfitException e) {
                leftOut.definition(variant.repaired().name(), e.reason(), variant.total());
            }
        }
        Set<String> seen = new HashSet<>();
        for (Capture.Row row : capture.rows()) {
            seen.add(capture.matcher().apiOf(row.call()));
            seen.add(row.outcome().workload().name());
        }
        leftOut.save(dataset, seen);
        return new ExportSummary(rows, leftOut.reasons());
    }

    private void write(Variant variant) throws IOException, UnfitException {
        Definition definition = dataset.place(variant.repaired(), variant.mayKeepName());
        DatasetLines file = dataset.workloads(definition);
        Map<Workload, Long> calls = new HashMap<>();
        variant.calls()
                .forEach((workload, count) ->
                        calls.put(new Workload(true, definition.name(), workload.axes(), workload.inputs()), count));
        int present = (int) calls.keySet().stream().filter(file::has).count();
        int added = 0;
        Selection selection = new Selection(calls);
        while (selection.hasNext() && file.exported() < limit) {
            Workload workload = selection.next();
            if (!file.has(workload) && add(definition, workload, calls.getOrDefault(workload, 0L), file)) {
                added++;
            }
        }
        if (added > 0) {
            dataset.save(definition, file);
            warnIfIncomplete(definition.name(), variant.source().reference());
        }
        if (added + present > 0 || file.exported() >= limit) {
            rows.add(new ExportSummary.Row(definition.name(), variant.total(), calls.size(), added, present));
        }
    }

    private boolean add(Definition definition, Workload workload, long calls, DatasetLines file) throws IOException {
        try {
            Entry entry = Entry.of(definition, workload, calls);
            if (!entry.blob().isEmpty()) {
                dataset.write(entry.blobPath(), entry.blob().toBytes());
            }
            file.add(entry);
            return true;
        } catch (UnfitException e) {
            leftOut.workload(workload, e.reason(), calls);
            return false;
        }
    }

    private void warnIfIncomplete(String name, Reference reference) {
        if (!reference.undefined().isEmpty()) {
            warnings.accept(Printable.of("the reference of " + name + " calls "
                    + String.join(", ", reference.undefined())
                    + ", which FlashInfer did not dump; it loads, but runs only once you add that code to it"));
        }
    }
}
