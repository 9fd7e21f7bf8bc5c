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

/** Matches calls and writes their lines as they come, in bounded memory. */
public final class Conversion implements Consumer<Signature> {
    private static final int MAX_REMEMBERED_BYTES = 8 << 20;
    private static final int ENTRY_OVERHEAD = 200;
    private static final int SEEN = 1 << 14;

    private record Match(WorkloadLine line, boolean matched) {}

    private final Matcher matcher;
    private final WorkloadFolder folder;
    private final boolean dedupe;

    /** Saves matching a repeated call again. It is emptied when it is full. */
    private final Map<Signature, Match> remembered = new HashMap<>();

    /** Hashes of calls that were matched. Most new shapes never come again, and keeping those is work for the collector. */
    private final int[] seen = new int[SEEN];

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
        try {
            long ordinal = folder.countLine(match.line());
            if (ordinal == 0 || !dedupe) {
                lines++;
                match.line().writeRepeat(folder.file(match.line().fileStem()), ordinal);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Match match(Signature signature) {
        Workload workload = matcher.match(signature.call()).workload();
        WorkloadLine line = WorkloadLine.of(workload);
        Match match = new Match(line, workload.matched());
        int slot = signature.hashCode() & (SEEN - 1);
        if (seen[slot] != signature.hashCode()) {
            seen[slot] = signature.hashCode();
            return match;
        }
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
