package dev.kerneltap.streams.internals.health;

import dev.kerneltap.definition.Catalog;
import dev.kerneltap.definition.Fingerprint;
import dev.kerneltap.streams.internals.stage.Bulletin;
import dev.kerneltap.workload.MatchSettings;
import dev.kerneltap.workload.Matcher;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** Names, with a warning and a metric each, the faults that make counts wrong without stopping anything. */
public final class CaptureHealth {
    /** An instance shows its flags to the others at the end of its consumers' client ids. */
    private static final String MARK = "-flags-";

    private final String flags;
    private final Consumer<String> warnings;
    private final Bulletin bulletin = new Bulletin();
    private final Counter expired;
    private final AtomicInteger otherFlags = new AtomicInteger();
    private final AtomicInteger addedPartitions = new AtomicInteger();

    public CaptureHealth(
            MatchSettings matching, boolean sglangKernels, MeterRegistry registry, Consumer<String> warnings) {
        this.flags = new Fingerprint()
                .add(new Matcher(Catalog.of(List.of()), matching).digest())
                .add(sglangKernels)
                .hex()
                .substring(0, 8);
        this.warnings = warnings;
        expired = Counter.builder("kerneltap.expired.records")
                .description("Records that were deleted from the logs topic before they were read")
                .register(registry);
        Gauge.builder("kerneltap.other.flags.threads", otherFlags::get)
                .description("Threads of other instances whose matching flags differ from this one's")
                .register(registry);
        Gauge.builder("kerneltap.added.partitions", addedPartitions::get)
                .description("Partitions that the logs topic has gained since the capture began")
                .register(registry);
    }

    /** For the topology of the same instance. */
    public Bulletin bulletin() {
        return bulletin;
    }

    /** The consumer of a stream thread. It shows this instance's flags, and notices records that expired from {@code logs}. */
    public KafkaConsumer<byte[], byte[]> consumer(Map<String, Object> config, String logs) {
        Map<String, Object> marked = new HashMap<>(config);
        marked.put(ConsumerConfig.CLIENT_ID_CONFIG, config.get(ConsumerConfig.CLIENT_ID_CONFIG) + MARK + flags);
        return new ExpiryAwareConsumer(marked, logs, (partition, records) -> {
            expired.increment((double) records);
            warnings.accept(records + " record(s) of " + partition + " were deleted before they were read, so their"
                    + " calls are in no count; raise the topic's retention, or add threads or instances");
        });
    }

    /** Takes the client ids of the group's members. Those of a release that shows no flags are passed over. */
    public void seeMembers(Stream<String> clientIds) {
        int differing = (int) clientIds
                .filter(id -> id.contains(MARK) && !id.endsWith(MARK + flags))
                .count();
        if (otherFlags.getAndSet(differing) == 0 && differing > 0) {
            warnings.accept("another instance has other matching flags or another release's rules, so a call's workload"
                    + " depends on which of them reads it; give all the same, and the calls are matched again");
        }
    }

    public void seePartitions(String logs, int atFirst, int now) {
        if (addedPartitions.getAndSet(now - atFirst) == 0 && now > atFirst) {
            warnings.accept(logs + " has " + now + " partitions and the capture began with " + atFirst
                    + ", which moves logs" + " away from their state; start a new capture with another --topic-prefix");
        }
    }
}
