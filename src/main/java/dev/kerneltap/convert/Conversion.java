package dev.kerneltap.convert;

import dev.kerneltap.call.Signature;
import dev.kerneltap.workload.Matcher;
import dev.kerneltap.workload.Workload;
import dev.kerneltap.workload.WorkloadLine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Matches calls and writes their lines as they come. Memory grows only with the number of distinct workloads, by about
 * 130 bytes each, never with the number of calls.
 */
public final class Conversion implements Consumer<Signature> {
    private static final int MAX_REMEMBERED_BYTES = 8 << 20;
    private static final int ENTRY_OVERHEAD = 200;

    /** How many lines a workload has had. */
    private static final class LineCount {
        long count;
    }

    private record Match(WorkloadLine line, boolean matched, LineCount lineCount) {}

    private final Matcher matcher;
    private final WorkloadFolder folder;
    private final boolean dedupe;
    private final Map<String, LineCount> byUuid = new HashMap<>();

    /** Saves matching a repeated call again. It is emptied when it is full. */
    private final Map<Signature, Match> remembered = new HashMap<>();

    private int rememberedBytes;
    private long calls;
    private long matched;
    private long lines;

    public Conversion(Matcher matcher, WorkloadFolder folder, boolean dedupe) {
        this.matcher = matcher;
        this.folder = folder;
        this.dedupe = dedupe;
    }

    @Override
    public void accept(Signature signature) {
        Match match = remembered.get(signature);
        if (match == null) {
            match = match(signature);
        }
        calls++;
        matched += match.matched() ? 1 : 0;
        long ordinal = match.lineCount().count++;
        if (ordinal == 0 || !dedupe) {
            lines++;
            try {
                match.line().writeRepeat(folder.file(match.line().fileStem()), ordinal);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private Match match(Signature signature) {
        Workload workload = matcher.match(signature.call()).workload();
        WorkloadLine line = WorkloadLine.of(workload);
        Match match = new Match(line, workload.matched(), byUuid.computeIfAbsent(line.uuid(), uuid -> new LineCount()));
        rememberedBytes += signature.size() + line.bytes().length + ENTRY_OVERHEAD;
        if (rememberedBytes > MAX_REMEMBERED_BYTES) {
            remembered.clear();
            rememberedBytes = 0;
        }
        remembered.put(signature, match);
        return match;
    }

    public Summary summary() {
        return new Summary(calls, matched, calls - matched, lines, folder.fileCount());
    }
}
