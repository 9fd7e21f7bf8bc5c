package dev.kerneltap.call;

import dev.kerneltap.log.Damage;
import org.jspecify.annotations.Nullable;

/** What a parser made of one line. */
enum Verdict {
    /** The line is part of the block. */
    TAKEN(null),
    /** The line is part of the block, but the parser's state is as it was. */
    PASSED(null),
    /** The line is a call's header. */
    OPENED(null),
    /** The line is {@code Output value:}, and has completed a call. */
    COMPLETED(null),
    /** The line is someone else's. */
    FOREIGN(null),
    TORN(Damage.TORN_BLOCK),
    BAD_TENSOR(Damage.BAD_TENSOR),
    TOO_DEEP(Damage.NESTED_TOO_DEEP),
    TOO_LARGE(Damage.BLOCK_TOO_LARGE);

    final @Nullable Damage damage;

    Verdict(@Nullable Damage damage) {
        this.damage = damage;
    }
}
