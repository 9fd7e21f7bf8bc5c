package dev.kerneltap.streams.internals.stage;

import dev.kerneltap.event.EventTopic;
import org.jspecify.annotations.Nullable;

/** A value that leaves the first stage, encoded. Its kind says what it is, and the topology says where that goes. */
@SuppressWarnings("ArrayRecordComponent") // Outputs are never compared.
public sealed interface Output {
    /** Null for a tombstone. */
    byte @Nullable [] bytes();

    /** A finished record of one of the public topics. */
    record Event(EventTopic topic, byte @Nullable [] bytes) implements Output {}

    /** A signed change in the calls of the workload that is the record's key. */
    record CountChange(byte[] bytes) implements Output {}
}
