package dev.kerneltap.report.internals;

import dev.kerneltap.failure.Printable;
import dev.kerneltap.failure.internals.Fault;
import dev.kerneltap.report.JsonText;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** A capture's faults in its report. They come first, since every figure after them may be wrong. */
final class FaultLines {
    private static final int MAX_LINES = 20;
    private static final int MAX_LENGTH = 1000;

    private FaultLines() {}

    static String text(List<Fault> faults) {
        if (faults.isEmpty()) {
            return "";
        }
        String rest = faults.size() > MAX_LINES ? "  and " + (faults.size() - MAX_LINES) + " more, in --json\n" : "";
        return faults.stream()
                .limit(MAX_LINES)
                .map(fault -> "  " + Printable.of(fault.sentence(), MAX_LENGTH) + "\n")
                .collect(Collectors.joining("", "FAULTS: the counts below may be wrong\n", rest + "\n"));
    }

    static Object json(List<Fault> faults) {
        return faults.stream()
                .map(fault -> JsonText.object(
                        "kind", fault.kind().name().toLowerCase(Locale.ROOT),
                        "subject", fault.subject(),
                        "count", fault.count(),
                        "message", fault.sentence()))
                .toList();
    }
}
