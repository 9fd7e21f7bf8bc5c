package dev.kerneltap.connect;

import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.common.metrics.internals.PluginMetricsImpl;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** A worker's side of a task that has one partition. */
final class RecordingContext implements SinkTaskContext {
    private final TopicPartition partition;
    private final Metrics metrics = new Metrics();

    /** The next offset to deliver. */
    long position = -1;

    long timeout;

    RecordingContext(TopicPartition partition) {
        this.partition = partition;
    }

    Object metric(String name) {
        return metrics.metric(metrics.metricName(name, "plugins")).metricValue();
    }

    @Override
    public PluginMetrics pluginMetrics() {
        return new PluginMetricsImpl(metrics, Map.of());
    }

    @Override
    public void offset(TopicPartition sought, long offset) {
        position = offset;
    }

    @Override
    public void offset(Map<TopicPartition, Long> offsets) {
        offsets.forEach(this::offset);
    }

    @Override
    public Set<TopicPartition> assignment() {
        return Set.of(partition);
    }

    @Override
    public Map<String, String> configs() {
        return Map.of();
    }

    @Override
    public void timeout(long timeoutMs) {
        timeout = timeoutMs;
    }

    @Override
    public void pause(TopicPartition... partitions) {}

    @Override
    public void resume(TopicPartition... partitions) {}

    @Override
    public void requestCommit() {}
}
