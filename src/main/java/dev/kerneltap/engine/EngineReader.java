package dev.kerneltap.engine;

import dev.kerneltap.log.Damage;
import dev.kerneltap.log.Line;
import dev.kerneltap.log.LineReceiver;
import dev.kerneltap.log.StateReader;
import dev.kerneltap.log.StateWriter;
import java.util.regex.Pattern;

/**
 * Finds the steps and windows in one log. It is total and deterministic, its state is bounded whatever the input, and
 * a reader loaded from that state goes on exactly as this one would.
 */
public final class EngineReader implements LineReceiver {
    private static final Pattern COLOUR = Pattern.compile("\\e\\[[0-9;?]*[A-Za-z]");

    private final EngineReceiver receiver;
    private final StepQueue queue;
    private final BlockReader blocks;
    private final BatchReader batches;
    private final WindowReader windows;

    public EngineReader(EngineReceiver receiver) {
        this.receiver = receiver;
        this.queue = new StepQueue(receiver);
        this.blocks = new BlockReader(queue::add, receiver);
        this.batches = new BatchReader(queue::add, receiver);
        this.windows = new WindowReader(receiver);
    }

    @Override
    public void line(String writer, Line line) {
        int labels = Label.find(line);
        if (labels == 0) {
            return;
        }
        queue.reach(line.number());
        String text = line.text();
        if (!Label.HIDDEN.in(labels) && text.indexOf('\r') < 0) {
            read(new Message(writer, line, text), labels);
            return;
        }
        // Progress bars redraw with carriage returns, so what a terminal shows as several lines can be one here.
        for (String part :
                COLOUR.matcher(text).replaceAll("").replace('\u00a0', ' ').split("\r", -1)) {
            read(new Message(writer, line, part), Label.find(Line.of(part, line.number())));
        }
    }

    private void read(Message message, int labels) {
        if (Label.SPEC_DECODING.in(labels)) {
            windows.readMetrics(message);
        } else if (Label.THROUGHPUT.in(labels)) {
            windows.readThroughput(message);
        } else if (Label.NEW_SEQUENCES.in(labels) || Label.RUNNING_REQUESTS.in(labels)) {
            batches.read(message);
        } else if (Label.ITERATION.in(labels)) {
            Iterations.read(message, queue::add, receiver);
        } else {
            blocks.read(message, labels);
        }
        queue.release(blocks);
    }

    /** A block that has lost a line no longer adds up, so nothing need be done here. */
    @Override
    public void damage(Damage damage, String writer, Line line) {}

    /** Drops what is open, so that nothing before the gap is joined to anything after it. */
    @Override
    public void gap() {
        blocks.abandon();
        queue.release(blocks);
        windows.forget();
    }

    @Override
    public void end() {
        blocks.end();
        gap();
        queue.reach(0);
        batches.restart();
    }

    void save(StateWriter out) {
        queue.save(out);
        blocks.save(out);
        batches.save(out);
        windows.save(out);
    }

    /** Loads what {@link #save} wrote into a new reader. */
    void load(StateReader in) {
        queue.load(in);
        blocks.load(in);
        batches.load(in);
        windows.load(in);
    }
}
