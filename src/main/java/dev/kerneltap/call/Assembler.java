package dev.kerneltap.call;

import dev.kerneltap.log.Ahead;
import dev.kerneltap.log.Damage;
import dev.kerneltap.log.Line;
import dev.kerneltap.log.LineReceiver;
import dev.kerneltap.log.StateReader;
import dev.kerneltap.log.StateWriter;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns the lines of one log into calls, keeping the processes that share the log apart. It is total: any lines at all
 * give calls and rejections, in bounded memory. Its whole state can be saved and loaded.
 */
public final class Assembler implements LineReceiver {
    /** The most processes that can be in the middle of a call at once. */
    static final int MAX_PROCESSES = 1024;

    private final CallReceiver receiver;
    private final Calls calls;
    private final Map<String, Writer> writers = new LinkedHashMap<>();
    private final Line trimmed = new Line();
    private final Shortcuts shortcuts;
    private @Nullable Writer last;
    private long lastLine;
    private long lastPassed = -1;

    public Assembler(CallReceiver receiver) {
        this(receiver, new Repeats());
    }

    public Assembler(CallReceiver receiver, Repeats repeats) {
        this.receiver = receiver;
        this.calls = new Calls(receiver);
        this.shortcuts = new Shortcuts(calls, repeats);
    }

    @Override
    public void line(String name, Line line) {
        lastLine = line.number();
        int indent = trimmed.viewTrimmed(line);
        Writer writer = last != null && last.name().equals(name) ? last : find(name);
        if (writer == null) {
            if (trimmed.has(Syntax.afterTime(trimmed), Syntax.CALL)) {
                calls.reject(Damage.TOO_MANY_PROCESSES, name, trimmed);
            }
            return;
        }
        Step step = writer.take(trimmed, indent);
        shortcuts.saw(writer, line, step);
        lastPassed = step == Step.PASSED ? lastLine : -1;
        if (step == Step.FOREIGN) {
            receiver.otherLine(name, line);
        }
    }

    /**
     * Whether the last line had this number and carried nothing, as a tensor's stride or an output does.
     *
     * @deprecated State that is saved for each commit has no need to tell such lines apart.
     */
    @Deprecated
    public boolean passedOver(long lineNumber) {
        return lastPassed == lineNumber;
    }

    @Override
    public void lookAhead(Ahead ahead) {
        if (last != null && lastLine == ahead.lines() && last.name().isEmpty()) {
            shortcuts.lookAhead(last, ahead);
            lastLine = ahead.lines();
        }
    }

    private @Nullable Writer find(String name) {
        Writer writer = writers.get(name);
        if (writer == null && (writers.size() < MAX_PROCESSES || forgetOneBetweenCalls())) {
            writer = new Writer(name, calls);
            writers.put(name, writer);
        }
        last = writer;
        return writer;
    }

    private boolean forgetOneBetweenCalls() {
        Writer candidate = null;
        for (Iterator<Writer> oldest = writers.values().iterator(); oldest.hasNext(); ) {
            Writer writer = oldest.next();
            if (writer.isIdle()) {
                oldest.remove();
                return true;
            }
            candidate = candidate == null && !writer.isInCall() ? writer : candidate;
        }
        return candidate != null && writers.remove(candidate.name()) != null;
    }

    @Override
    public void damage(Damage damage, String name, Line line) {
        lastLine = line.number();
        Writer writer = writers.get(name);
        // An over-long line between two values is someone else's, and the call around it is whole.
        if (writer != null && writer.isInCall() && (damage != Damage.LINE_TOO_LONG || !writer.isBetweenValues())) {
            writer.abandon(damage, line);
        } else {
            calls.reject(damage, name, line);
        }
    }

    @Override
    public void gap() {
        if (!abandonCalls()) {
            calls.reject(Damage.GAP, "", Line.of("", lastLine + 1));
        }
        calls.plans().forgetAll();
    }

    @Override
    public void jump() {
        abandonCalls();
    }

    private boolean abandonCalls() {
        boolean any = false;
        for (Writer writer : writers.values()) {
            any |= writer.isInCall();
            writer.abandon(Damage.GAP, Line.of("", lastLine + 1));
        }
        receiver.gap();
        return any;
    }

    @Override
    public void end() {
        for (Writer writer : writers.values()) {
            writer.end();
        }
        receiver.end();
    }

    public void save(StateWriter out) {
        calls.save(out);
        out.writeLong(lastLine).writeLong(writers.size());
        for (Writer writer : writers.values()) {
            writer.save(out.writeString(writer.name()));
        }
    }

    /** Loads saved state into an assembler that has read nothing. */
    public void load(StateReader in) {
        calls.load(in);
        lastLine = in.readLong();
        for (int left = in.readInt(); left > 0; left--) {
            Writer writer = new Writer(in.readString(), calls);
            writer.load(in);
            writers.put(writer.name(), writer);
        }
    }
}
