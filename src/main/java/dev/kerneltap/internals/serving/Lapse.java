package dev.kerneltap.internals.serving;

import dev.kerneltap.log.Damage;
import dev.kerneltap.log.StateReader;
import dev.kerneltap.log.StateWriter;

/** Lines of a log were lost or damaged at about {@code time}, so calls or steps may be missing there. */
public record Lapse(long time, Damage damage) implements Fact {
    @Override
    public Lapse dated(long earliest) {
        return new Lapse(LogTime.dated(time, earliest), damage);
    }

    @Override
    public void save(StateWriter out) {
        out.writeLong(time).writeString(damage.name());
    }

    static Lapse load(StateReader in) {
        return new Lapse(in.readLong(), Damage.valueOf(in.readString()));
    }
}
