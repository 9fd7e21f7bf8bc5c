package dev.kerneltap.streams;

import dev.kerneltap.streams.internals.health.CaptureHealth;
import dev.kerneltap.streams.internals.state.CommitHooks;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;

/**
 * Streams' own clients, but for a producer that refuses to commit a transaction which a commit hook has missed, a
 * {@link YieldingAdmin}, and a consumer that looks after the capture's health.
 */
final class GuardedClients extends DefaultKafkaClientSupplier {
    private final Cluster cluster;
    private final CaptureHealth health;

    GuardedClients(Cluster cluster, CaptureHealth health) {
        this.cluster = cluster;
        this.health = health;
    }

    @Override
    public KafkaConsumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
        return health.consumer(config, cluster.names().logs());
    }

    @Override
    public Admin getAdmin(Map<String, Object> config) {
        return YieldingAdmin.around(super.getAdmin(config), cluster);
    }

    @Override
    public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer()) {
            @Override
            public void commitTransaction() {
                CommitHooks.requireSaved();
                super.commitTransaction();
            }
        };
    }
}
