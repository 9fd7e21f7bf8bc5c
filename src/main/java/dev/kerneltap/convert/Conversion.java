package dev.kerneltap.convert;

import dev.kerneltap.call.Signature;
import dev.kerneltap.workload.Matcher;
import dev.kerneltap.workload.WorkloadLine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import java.util.function.Function;

/** Matches calls and writes their lines as they come, in bounded memory. */
public final class Conversion implements Consumer<Signature> {
    private final Function<Signature, WorkloadLine> lineOf;
    private final WorkloadFolder folder;
    private final boolean dedupe;
    private long calls;
    private long matched;
    private long lines;

    public Conversion(Matcher matcher, WorkloadFolder folder, boolean dedupe) {
        this.lineOf = matcher.lines();
        this.folder = folder;
        this.dedupe = dedupe;
    }

    @Override
    public void accept(Signature signature) {
        WorkloadLine line = lineOf.apply(signature);
        calls++;
        matched += line.matched() ? 1 : 0;
        try {
            long ordinal = folder.countLine(line);
            if (ordinal == 0 || !dedupe) {
                lines++;
                line.writeRepeat(folder.file(line.fileStem()), ordinal);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Summary summary() {
        return new Summary(calls, matched, calls - matched, lines, folder.fileCount());
    }
}
