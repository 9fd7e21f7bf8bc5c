package dev.kerneltap.streams;

import dev.kerneltap.streams.internals.stage.DozingConsumer;
import dev.kerneltap.streams.internals.stage.Lookout;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;

/** The clients that Streams gets in place of its own. */
final class GuardedClients extends DefaultKafkaClientSupplier {
    private final Cluster cluster;
    private final Lookout lookout;

    GuardedClients(Cluster cluster, Lookout lookout) {
        this.cluster = cluster;
        this.lookout = lookout;
    }

    @Override
    public KafkaConsumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
        return lookout.consumer(config);
    }

    @Override
    public KafkaConsumer<byte[], byte[]> getGlobalConsumer(Map<String, Object> config) {
        return new DozingConsumer(config);
    }

    @Override
    public KafkaConsumer<byte[], byte[]> getRestoreConsumer(Map<String, Object> config) {
        return new StateSparingConsumer(config);
    }

    @Override
    public Admin getAdmin(Map<String, Object> config) {
        return YieldingAdmin.around(super.getAdmin(config), cluster);
    }

    @Override
    public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
        return new FrugalProducer(config);
    }
}
