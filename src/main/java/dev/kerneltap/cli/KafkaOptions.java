package dev.kerneltap.cli;

import dev.kerneltap.failure.Failure;
import dev.kerneltap.streams.Cluster;
import dev.kerneltap.streams.TopicNames;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags of every command that talks to a cluster. No Kafka class is loaded until {@link #cluster} is called. */
final class KafkaOptions {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Option(
            names = "--bootstrap-server",
            paramLabel = "HOST:PORT",
            description = "A Kafka broker, or several separated by commas.")
    private @Nullable String bootstrapServer;

    @Option(
            names = "--topic-prefix",
            paramLabel = "TEXT",
            description = "What the capture's topics and groups start with. Default: " + TopicNames.DEFAULT_PREFIX)
    private String topicPrefix = TopicNames.DEFAULT_PREFIX;

    @Option(
            names = "--schema-registry",
            paramLabel = "URL",
            description = "A Confluent-compatible schema registry, if the capture uses one.")
    private @Nullable String schemaRegistry;

    /** Whether a broker was named, by a flag, a variable or the configuration file. */
    boolean given() {
        return brokers(Settings.of(spec).kafka()) != null;
    }

    TopicNames names() {
        return new TopicNames(topicPrefix);
    }

    Cluster cluster() {
        Map<String, String> settings = Settings.of(spec).kafka();
        String brokers = brokers(settings);
        if (brokers == null || brokers.isBlank()) {
            throw Failure.usage("no broker was named; give --bootstrap-server HOST:PORT");
        }
        if (schemaRegistry != null) {
            settings.put("schema.registry.url", schemaRegistry);
        }
        return new Cluster(brokers, names(), settings);
    }

    private @Nullable String brokers(Map<String, String> settings) {
        return bootstrapServer != null ? bootstrapServer : settings.get("bootstrap.servers");
    }
}
