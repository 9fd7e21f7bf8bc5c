package dev.kerneltap.observe;

import dev.kerneltap.engine.Engine;
import dev.kerneltap.engine.Engines;
import dev.kerneltap.engine.EqualSteps;
import dev.kerneltap.engine.Lead;
import dev.kerneltap.engine.Message;
import dev.kerneltap.engine.Messages;
import dev.kerneltap.engine.ServerEvents;
import dev.kerneltap.engine.ServerSetup;
import dev.kerneltap.engine.Wording;
import dev.kerneltap.log.Line;
import dev.kerneltap.state.StateReader;
import dev.kerneltap.state.StateWriter;
import dev.kerneltap.state.StoredFormat;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps what one server prints in one log, as its engine reads it: its lives, and the steps that it takes. */
final class Announcements {
    private final List<Fact> out;
    private final Map<Engine, Engine.Reader> readers = new LinkedHashMap<>();
    private final StepLog steps;
    private @Nullable Life life;
    private boolean changed;
    private int lives;
    private long lastTime = LogTime.NONE;

    /** Whether the clock has gone back since the last life began. */
    private boolean wentBack;

    // The lines of one second mostly have one lead, whose time is then read once. These are not saved.
    private Lead lastLead = new Lead("", "", "");
    private ZoneId lastZone = ZoneOffset.UTC;
    private long lastStamp = LogTime.NONE;

    /** {@code run} is unique to this log and server. Facts are added to {@code out}. */
    Announcements(String run, Periods periods, List<Fact> out) {
        this.out = out;
        this.steps = new StepLog(run, periods, out);
    }

    /** How many lives it has seen begin. */
    int lives() {
        return lives;
    }

    /** The time of the last message that mattered. */
    long lastTime() {
        return lastTime;
    }

    /**
     * Reads the messages on a line.
     *
     * @param zone that of the server's clock, to which a time with an offset is converted
     * @param taken how many of them were used when the line was not yet finished
     * @return the number of the last that has been used, or 0
     */
    int read(Line line, ZoneId zone, int taken) {
        List<Message> messages = new ArrayList<>();
        Messages.split("", line, messages::add);
        messages.removeIf(message -> message.wording().kind() == Wording.Kind.BLOCK);
        int used = taken;
        for (int i = taken; i < messages.size(); i++) {
            used = read(messages.get(i), zone) ? i + 1 : used;
        }
        return used;
    }

    private boolean read(Message message, ZoneId zone) {
        Wording.Kind kind = message.wording().kind();
        long stamped = timeOf(message.lead(), zone);
        if (stamped == LogTime.NONE && (kind != Wording.Kind.ROW || lastTime == LogTime.NONE)) {
            return false;
        }
        if (stamped != LogTime.NONE && LogTime.stepBack(lastTime, stamped) > LogTime.JITTER_SECONDS) {
            noteStepBack(kind);
        }
        lastTime = stamped == LogTime.NONE ? lastTime : stamped;
        boolean used = readerOf(message.engine()).read(message, new Events(message.engine()));
        if (used && life != null && !life.served && kind == Wording.Kind.OTHER) {
            life.lastLine = life.ready ? life.lastLine : laterOf(life.lastLine);
            changed = true;
        }
        return used;
    }

    private long timeOf(Lead lead, ZoneId zone) {
        if (!lead.text().equals(lastLead.text())
                || !lead.prefix().equals(lastLead.prefix())
                || !zone.equals(lastZone)) {
            lastLead = lead;
            lastZone = zone;
            lastStamp = LogTime.ofStamp(lead.stamp(), zone);
        }
        return lastStamp;
    }

    private void noteStepBack(Wording.Kind kind) {
        wentBack = true;
        steps.noteStepBack();
        if (life != null && !life.ready && !life.served && kind == Wording.Kind.OTHER) {
            life.setup().obstruct(Remedies.CLOCK_IN_STARTUP);
        }
    }

    private long laterOf(long time) {
        return LogTime.stepBack(time, lastTime) > 0 ? time : lastTime;
    }

    private final class Events implements ServerEvents {
        private final Engine engine;

        Events(Engine engine) {
            this.engine = engine;
        }

        @Override
        public long time() {
            return lastTime;
        }

        @Override
        public void begin(ServerSetup setup) {
            if (life != null
                    && !life.ready
                    && !life.served
                    && !life.isOfFurtherNode()
                    && LogTime.isYearless(life.begin) == LogTime.isYearless(lastTime)) {
                life.abandon(lastTime);
                changed = true;
            }
            flush();
            steps.restart(lastTime);
            lives++;
            life = new Life(setup, lastTime);
            life.afterStepBack = wentBack;
            wentBack = false;
            changed = true;
        }

        @Override
        public @Nullable ServerSetup starting() {
            return life != null && !life.served && life.setup().engine.equals(engine) ? life.setup() : null;
        }

        @Override
        public boolean isReady() {
            return life != null && life.ready;
        }

        @Override
        public void ready() {
            if (life != null && !(life.served && life.ready)) {
                life.ready = true;
                life.lastLine = laterOf(life.lastLine);
                changed = true;
            }
        }

        @Override
        public void capturing() {
            if (life != null
                    && life.served
                    && life.recaptured == LogTime.NONE
                    && life.setup().engine.equals(engine)) {
                life.recaptured = lastTime;
                changed = true;
            }
        }

        @Override
        public void steps(int group, int stage, EqualSteps equal) {
            steps.add(lastTime, group, stage, equal);
            served();
        }

        @Override
        public void prefill(int group, int stage, int sequences, int tokens, int running, boolean inGraph) {
            steps.add(group, stage, new StepBatch.PrefillLine(lastTime, sequences, tokens, running, inGraph));
            served();
        }
    }

    private void served() {
        if (life != null && !life.served) {
            life.served = true;
            changed = true;
        }
    }

    /** Adds what has not been given yet to the facts. */
    void flush() {
        if (changed && life != null) {
            out.add(life.copy());
        }
        changed = false;
        steps.flush();
    }

    /** Writes what is left after {@link #flush}. */
    void save(StateWriter state) {
        state.writeString(steps.run()).writeLong(lives).writeLong(lastTime).writeBoolean(life != null);
        if (life != null) {
            life.save(state);
        }
        steps.save(state.writeBoolean(wentBack));
        state.writeLong(readers.size());
        readers.forEach((engine, reader) -> reader.save(state.writeString(engine.name())));
    }

    static Announcements load(StateReader in, Periods periods, List<Fact> out) {
        Announcements loaded = new Announcements(in.readString(), periods, out);
        loaded.lives = in.readInt();
        loaded.lastTime = in.readLong();
        loaded.life = in.readBoolean() ? Life.load(in) : null;
        if (in.version() < StoredFormat.RELEASE_0_2) {
            List.of("sglang", "vllm")
                    .forEach(engine -> loaded.readerOf(Engines.named(engine)).load(in));
            return loaded;
        }
        loaded.wentBack = in.readBoolean();
        loaded.steps.load(in);
        for (int left = in.readInt(); left > 0; left--) {
            loaded.readerOf(Engines.named(in.readString())).load(in);
        }
        return loaded;
    }

    private Engine.Reader readerOf(Engine engine) {
        return readers.computeIfAbsent(engine, Engine::reader);
    }
}
