package dev.kerneltap.streams.internals.assembly;

import dev.kerneltap.call.Signature;
import dev.kerneltap.log.Damage;
import dev.kerneltap.log.StateReader;
import dev.kerneltap.log.StateWriter;

/** What was counted for one block, with all that is needed to take it back. */
sealed interface Finding {
    /** {@code inLedger} is false if the cap turned the call away. */
    record OfCall(Signature signature, boolean inLedger) implements Finding {
        @Override
        public void save(StateWriter out) {
            signature.save(out.writeBoolean(true));
            out.writeBoolean(inLedger);
        }
    }

    record OfDamage(Damage damage) implements Finding {
        @Override
        public void save(StateWriter out) {
            out.writeBoolean(false).writeString(damage.name());
        }
    }

    void save(StateWriter out);

    static Finding load(StateReader in) {
        return in.readBoolean()
                ? new OfCall(Signature.load(in), in.readBoolean())
                : new OfDamage(Damage.valueOf(in.readString()));
    }
}
