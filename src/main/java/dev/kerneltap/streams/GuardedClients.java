package dev.kerneltap.streams;

import dev.kerneltap.streams.internals.state.CommitHooks;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;

/**
 * Streams' own clients, but for a producer that refuses to commit a transaction which a commit hook has missed, and a
 * {@link YieldingAdmin}.
 */
final class GuardedClients extends DefaultKafkaClientSupplier {
    private final Cluster cluster;

    GuardedClients(Cluster cluster) {
        this.cluster = cluster;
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
