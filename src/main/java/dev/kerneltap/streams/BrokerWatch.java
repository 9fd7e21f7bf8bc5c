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
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Asks the brokers a question every few seconds, on a thread of its own. */
final class BrokerWatch implements AutoCloseable {
    private static final int PERIOD_SECONDS = 5;

    private final Admin admin;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

    @SuppressWarnings("FutureReturnValueIgnored") // The task runs until the timer is shut down.
    BrokerWatch(Cluster cluster, Consumer<Admin> question, Consumer<Failure> unanswered) {
        Map<String, Object> settings = cluster.admin();
        settings.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, 10_000);
        settings.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 10_000);
        try {
            admin = Admin.create(settings);
        } catch (KafkaException e) {
            throw cluster.explain(e);
        }
        Runnable ask = () -> {
            try {
                question.accept(admin);
            } catch (Failure | KafkaException e) {
                if (!timer.isShutdown()) {
                    unanswered.accept(cluster.explain(e));
                }
            }
        };
        timer.scheduleWithFixedDelay(ask, 0, PERIOD_SECONDS, TimeUnit.SECONDS);
    }

    static List<TopicPartition> partitions(Cluster cluster, Admin admin, String topic) {
        return requireNonNull(cluster.await(admin.describeTopics(List.of(topic)).allTopicNames())
                        .get(topic))
                .partitions()
                .stream()
                .map(info -> new TopicPartition(topic, info.partition()))
                .toList();
    }

    @Override
    public void close() {
        timer.shutdownNow();
        admin.close(Duration.ZERO);
    }
}
