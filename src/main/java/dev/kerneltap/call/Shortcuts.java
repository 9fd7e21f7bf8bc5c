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
    private Step lastStep = Step.FOREIGN;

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

    /** Notes what a writer made of a line. */
    void saw(Writer writer, Line line, Step step) {
        lastStep = step;
        if (buffer != null) {
            boolean own = step == Step.COMPLETED || (writer.isInCall() && (step == Step.TAKEN || step == Step.PASSED));
            if (!own || line.number() != ++lastLine || !line.isVerbatimIn(buffer)) {
                buffer = null;
            }
        }
    }

    /** Takes what it can of the lines after the one that {@code writer}, which has no name, took last. */
    void lookAhead(Writer writer, Ahead ahead) {
        if (lastStep == Step.OPENED && writer.isInCall()) {
            afterHeader(writer, ahead);
        } else if (lastStep == Step.COMPLETED) {
            afterArguments(ahead);
        } else if (ahead.followsBracket() && writer.expectsTensorBody() && tensor.find(ahead)) {
            writer.take(tensor, ahead);
            ahead.take(TensorBody.LINES, tensor.end());
            lastLine += TensorBody.LINES;
        }
        lastStep = Step.FOREIGN;
    }

    private void afterHeader(Writer writer, Ahead ahead) {
        Repeats.Entry known = repeats.find(writer.block(), ahead);
        if (known != null) {
            writer.repeat(known);
            ahead.take(known.lines(), ahead.position() + known.text().length);
        } else {
            buffer = ahead.bytes();
            feed = ahead.feed();
            start = ahead.position();
            headerLine = ahead.lines();
            lastLine = headerLine;
            apiHash = writer.block().apiHash();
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
