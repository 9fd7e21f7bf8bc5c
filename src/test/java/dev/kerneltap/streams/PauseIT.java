package dev.kerneltap.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.kerneltap.testing.Kerneltap;
import dev.kerneltap.testing.TestBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PauseIT {
    private final TopicNames names = new TopicNames(TestBroker.uniqueName() + ".");
    private final Cluster cluster = new Cluster(
            TestBroker.bootstrapServer(),
            names,
            Map.of("topic.partitions", "1", "commit.interval.ms", "100", "transaction.timeout.ms", "3000"));
    private final AtomicBoolean paused = new AtomicBoolean();

    /** The pause comes when all that is left of the transaction is to end it, which Streams takes for a fatal error. */
    @Test
    void anInstanceWhoseTransactionTimedOutDuringAPauseGoesOn(@TempDir Path state) {
        Topics.ensure(cluster, names.logs(), names.definitions(), names.unique());
        try (StreamsRunner runner = StreamsRunner.start(pausingOnce(), cluster, state)) {
            await().atMost(Kerneltap.PATIENCE)
                    .failFast(runner::check)
                    .until(() -> TopicReader.latest(cluster, names.unique()).containsKey("after"));

            assertThat(TopicReader.latest(cluster, names.unique())).containsOnlyKeys("after");
        }
    }

    private Topology pausingOnce() {
        return new Topology()
                .addSource("logs", new StringDeserializer(), new StringDeserializer(), names.logs())
                .addProcessor(
                        "stage",
                        () -> new Processor<String, String, String, String>() {
                            @Override
                            public void init(ProcessorContext<String, String> context) {
                                context.schedule(Duration.ofMillis(50), PunctuationType.WALL_CLOCK_TIME, now -> {
                                    boolean first = !paused.getAndSet(true);
                                    context.forward(new Record<>(first ? "before" : "after", "", now));
                                    if (first) {
                                        context.commit();
                                        awaitAbort();
                                    }
                                });
                            }

                            @Override
                            public void process(Record<String, String> record) {}
                        },
                        "logs")
                .addSink("unique", names.unique(), new StringSerializer(), new StringSerializer(), "stage");
    }

    private void awaitAbort() {
        try (Admin admin = cluster.connect()) {
            await().atMost(Kerneltap.PATIENCE)
                    .dontCatchUncaughtExceptions()
                    .until(() -> cluster.await(admin.listTransactions().all()).stream()
                            .anyMatch(listed -> listed.transactionalId().startsWith(names.applicationId())
                                    && listed.state() == TransactionState.COMPLETE_ABORT));
        }
    }
}
