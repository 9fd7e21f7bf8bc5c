package dev.kerneltap.streams;

import dev.kerneltap.event.EventEncoder;
import dev.kerneltap.event.EventTopic;
import dev.kerneltap.log.Prefixes;
import dev.kerneltap.workload.MatchSettings;
import java.util.function.Consumer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.state.Stores;

/**
 * The graph, top to bottom as the data flows. Its names are those of users' changelog and repartition topics, so they
 * never change, and no setting changes its shape.
 */
public final class CaptureTopology {
    /** How many distinct calls the ledger keeps for each API and partition before it turns to size classes. */
    public static final int DEFAULT_CAP = 10_000;

    static final String DEFINITIONS = "definitions";
    static final String BLOCKS = "blocks";
    static final String LEDGER = "ledger";
    static final String SUMS = "sums";
    static final String SIGNED_COUNTS = "signed-counts";

    private static final Serde<byte[]> BYTES = Serdes.ByteArray();

    private CaptureTopology() {}

    /** Builds the topology for one instance. {@code warnings} takes sentences for the operator, from any thread. */
    public static Topology build(
            TopicNames names,
            MatchSettings matching,
            Prefixes prefixes,
            int cap,
            EventEncoder encoder,
            CaptureMetrics metrics,
            Consumer<String> warnings) {
        CaptureSettings settings = new CaptureSettings(prefixes, cap, encoder, metrics, new Warnings(warnings));
        LiveCatalog catalog = new LiveCatalog(matching);
        StreamsBuilder builder = new StreamsBuilder();

        // Any call may need any definition, so every instance has them all.
        builder.addGlobalStore(
                Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(DEFINITIONS), Serdes.Bytes(), BYTES),
                names.definitions(),
                source("read-definitions", Serdes.Bytes()),
                () -> new DefinitionProcessor(catalog, settings));

        // The hook writes these two once for each commit. A cache on either would lose what it writes.
        CommitHooks hooks = new CommitHooks();
        builder.addStateStore(hooks.storeBuilder());
        builder.addStateStore(Stores.windowStoreBuilder(
                Stores.persistentWindowStore(BLOCKS, SavedLog.RETENTION, SavedLog.WINDOW, false),
                Serdes.Bytes(),
                BYTES));
        builder.addStateStore(
                Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(LEDGER), Serdes.Bytes(), BYTES));

        builder.addStateStore(Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(SUMS), Serdes.Bytes(), BYTES));

        // Keyed by log, so one task sees each log whole and in order. The processor names the child for each output.
        KStream<byte[], byte[]> captured = builder.stream(names.logs(), source("read-logs", BYTES))
                .process(
                        () -> new CaptureProcessor(catalog, hooks, settings),
                        Named.as("capture"),
                        BLOCKS,
                        LEDGER,
                        CommitHooks.STORE);
        for (EventTopic topic : EventTopic.values()) {
            if (topic != EventTopic.UNIQUE) {
                captured.to(names.of(topic), sink(topic));
            }
        }

        // Keyed by workload, since many logs give the same one. Only changes of count cross the shuffle, about one for
        // each row and second, so the commonest workload is no hotter a key than the rarest.
        captured.filter((workload, change) -> true, Named.as(SIGNED_COUNTS))
                .repartition(Repartitioned.with(BYTES, BYTES).withName("counts"))
                .process(() -> new SumProcessor(encoder), Named.as("sum"), SUMS)
                .to(names.unique(), sink(EventTopic.UNIQUE));
        return builder.build();
    }

    static String sinkName(EventTopic topic) {
        return "write-" + topic.suffix();
    }

    /** The default extractor throws at a record with no timestamp. */
    private static <K> Consumed<K, byte[]> source(String name, Serde<K> keys) {
        return Consumed.with(keys, BYTES)
                .withTimestampExtractor((record, partitionTime) -> Math.max(0, record.timestamp()))
                .withName(name);
    }

    private static Produced<byte[], byte[]> sink(EventTopic topic) {
        return Produced.with(BYTES, BYTES).withName(sinkName(topic));
    }
}
