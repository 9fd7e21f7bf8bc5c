package dev.kerneltap.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kerneltap.event.EventEncoder;
import dev.kerneltap.event.EventTopic;
import dev.kerneltap.event.LedgerRecord;
import java.util.Arrays;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Forwards a task's records, each to the one child that it is for, stamped with the task's stream time. */
final class Outputs {
    private static final String[] SINKS =
            Arrays.stream(EventTopic.values()).map(CaptureTopology::sinkName).toArray(String[]::new);

    private final ProcessorContext<byte[], byte[]> context;
    private final EventEncoder encoder;
    private final Tally tally;

    Outputs(ProcessorContext<byte[], byte[]> context, EventEncoder encoder, Tally tally) {
        this.context = context;
        this.encoder = encoder;
        this.tally = tally;
    }

    int partition() {
        return context.taskId().partition();
    }

    long wallClock() {
        return context.currentSystemTimeMs();
    }

    @SuppressWarnings("EnumOrdinal") // An index into an array that is made from the same enum.
    void event(EventTopic topic, byte @Nullable [] key, byte @Nullable [] value) {
        context.forward(new Record<>(key, value, tally.time()), SINKS[topic.ordinal()]);
    }

    void publish(LedgerRecord row) {
        event(EventTopic.SIGNATURES, row.key().getBytes(UTF_8), encoder.ledger(row));
    }

    void withdraw(LedgerRecord row) {
        event(EventTopic.SIGNATURES, row.key().getBytes(UTF_8), null);
    }

    void count(String workloadKey, Count change) {
        context.forward(
                new Record<>(workloadKey.getBytes(UTF_8), change.toBytes(), tally.time()),
                CaptureTopology.SIGNED_COUNTS);
    }
}
