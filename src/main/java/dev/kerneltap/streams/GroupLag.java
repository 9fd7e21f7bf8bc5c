package dev.kerneltap.streams;

import static java.util.Objects.requireNonNull;

import dev.kerneltap.failure.Failure;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * How far a consumer group's commits are behind the end of a topic. It asks the brokers, because a consumer's own
 * figure stops moving exactly when the consumer is stuck.
 */
final class GroupLag implements AutoCloseable {
    private static final int PERIOD_SECONDS = 5;

    private final Cluster cluster;
    private final String group;
    private final String topic;
    private final Consumer<String> warnings;
    private final Admin admin;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

    private volatile double records = Double.NaN;
    private boolean warned;

    @SuppressWarnings("FutureReturnValueIgnored") // The task runs until the timer is shut down.
    GroupLag(Cluster cluster, String group, String topic, Consumer<String> warnings) {
        this.warnings = warnings;
        this.cluster = cluster;
        this.group = group;
        this.topic = topic;
        Map<String, Object> settings = cluster.admin();
        settings.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, 10_000);
        settings.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 10_000);
        try {
            admin = Admin.create(settings);
        } catch (KafkaException e) {
            throw cluster.explain(e);
        }
        timer.scheduleWithFixedDelay(this::refresh, 0, PERIOD_SECONDS, TimeUnit.SECONDS);
    }

    /** NaN while the brokers do not answer. */
    double records() {
        return records;
    }

    private void refresh() {
        try {
            List<TopicPartition> partitions = requireNonNull(
                            cluster.await(admin.describeTopics(List.of(topic)).allTopicNames())
                                    .get(topic))
                    .partitions()
                    .stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            Map<TopicPartition, OffsetAndMetadata> committed =
                    cluster.await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
            Map<TopicPartition, ListOffsetsResultInfo> starts = offsets(partitions, OffsetSpec.earliest());
            Map<TopicPartition, ListOffsetsResultInfo> ends = offsets(partitions, OffsetSpec.latest());
            long behind = 0;
            for (TopicPartition partition : partitions) {
                OffsetAndMetadata commit = committed.get(partition);
                long position =
                        Math.max(requireNonNull(starts.get(partition)).offset(), commit == null ? 0 : commit.offset());
                behind += Math.max(0, requireNonNull(ends.get(partition)).offset() - position);
            }
            records = (double) behind;
            warned = false;
        } catch (Failure | KafkaException unanswered) {
            records = Double.NaN;
            if (!warned && !timer.isShutdown()) {
                warned = true;
                warnings.accept(cluster.explain(unanswered).getMessage());
            }
        }
    }

    private Map<TopicPartition, ListOffsetsResultInfo> offsets(List<TopicPartition> partitions, OffsetSpec which) {
        Map<TopicPartition, OffsetSpec> request =
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> which));
        return cluster.await(admin.listOffsets(request, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
                .all());
    }

    @Override
    public void close() {
        timer.shutdownNow();
        admin.close(Duration.ZERO);
    }
}
