package dev.kerneltap.bench;

import java.time.Duration;
import java.time.Instant;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** Kafka's own limit: it does nothing with a record. Like the capture, it commits as soon as its input has run dry. */
final class ReadOnly implements Processor<byte[], byte[], Void, Void> {
    private boolean busy;
    private boolean wasBusy;

    @Override
    public void init(ProcessorContext<Void, Void> context) {
        context.schedule(Instant.EPOCH, Duration.ofMillis(100), PunctuationType.WALL_CLOCK_TIME, now -> {
            if (wasBusy && !busy) {
                context.commit();
            }
            wasBusy = busy;
            busy = false;
        });
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
        busy = true;
    }
}
