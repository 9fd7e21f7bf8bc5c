package dev.kerneltap.call;

import dev.kerneltap.log.Ahead;
import dev.kerneltap.log.Line;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Takes runs of lines at once where a log has no prefixes: a call that repeats one before it, or a tensor's body. The
 * result is always that of reading line by line, so nothing here needs saving.
 */
final class Shortcuts {
    private final Calls calls;
    private final Repeats repeats;
    private final TensorBody tensor = new TensorBody();
    private Verdict lastVerdict = Verdict.FOREIGN;

    /** The buffer of a new call that is being parsed, while every line since its header has been plainly its own. */
    private byte @Nullable [] buffer;

    private long feed;
    private int start;
    private long headerLine;
    private long lastLine;
    private int apiHash;

    Shortcuts(Calls calls, Repeats repeats) {
        this.calls = calls;
        this.repeats = repeats;
    }

    /** Notes what a finder made of a line. */
    void saw(BlockFinder finder, Line line, Verdict verdict) {
        lastVerdict = verdict;
        if (buffer != null) {
            boolean own = verdict == Verdict.COMPLETED
                    || (finder.isInCall() && (verdict == Verdict.TAKEN || verdict == Verdict.PASSED));
            if (!own || line.number() != ++lastLine || !line.isVerbatimIn(buffer)) {
                buffer = null;
            }
        }
    }

    /** Takes what it can of the lines after the one that {@code finder}, which has no name, took last. */
    void lookAhead(BlockFinder finder, Ahead ahead) {
        if (lastVerdict == Verdict.OPENED && finder.isInCall()) {
            afterHeader(finder, ahead);
        } else if (lastVerdict == Verdict.COMPLETED) {
            afterArguments(ahead);
        } else if (ahead.followsBracket()
                && finder.expectsTensorBody()
                && tensor.find(ahead)
                && !finder.needsDeviceFrom(ahead, tensor.end())) {
            finder.take(tensor, ahead);
            ahead.take(TensorBody.LINES, tensor.end());
            lastLine += TensorBody.LINES;
        }
        lastVerdict = Verdict.FOREIGN;
    }

    private void afterHeader(BlockFinder finder, Ahead ahead) {
        Repeats.Entry known = repeats.find(finder.block(), ahead);
        if (known != null && !finder.needsDeviceFrom(ahead, ahead.position() + known.text().length)) {
            finder.repeat(known);
            ahead.take(known.lines(), ahead.position() + known.text().length);
        } else {
            buffer = ahead.bytes();
            feed = ahead.feed();
            start = ahead.position();
            headerLine = ahead.lines();
            lastLine = headerLine;
            apiHash = finder.block().apiHash();
        }
    }

    private void afterArguments(Ahead ahead) {
        if (buffer != null
                && feed == ahead.feed()
                && lastLine == ahead.lines()
                && ahead.position() - start <= Repeats.MAX_TEXT) {
            byte[] text = Arrays.copyOfRange(buffer, start, ahead.position());
            repeats.add(
                    apiHash,
                    new Repeats.Entry(text, (int) (lastLine - headerLine), calls.lastCall(), calls.lastSelf()));
        }
        buffer = null;
    }
}
