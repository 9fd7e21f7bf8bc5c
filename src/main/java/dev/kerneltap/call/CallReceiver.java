package dev.kerneltap.call;

import dev.kerneltap.log.Damage;
import dev.kerneltap.log.Line;

/** Takes what one log holds. Every call header leads to exactly one {@link #call} or one {@link #rejected}. */
public interface CallReceiver {
    void call(Signature signature, Site site);

    /** {@code excerpt} names the call, if it is known, and holds the start of the line at fault. */
    void rejected(Damage damage, Site site, byte[] excerpt);

    /** A block of SGLang's kernel logger was skipped. */
    default void foreignBlock() {}

    /** A line that is no part of a call's arguments. */
    default void otherLine(String writer, Line line) {}

    /** Lines may be missing here. */
    default void gap() {}

    /** The input has ended. */
    default void end() {}
}
