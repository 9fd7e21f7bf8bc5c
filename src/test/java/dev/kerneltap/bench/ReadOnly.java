package dev.kerneltap.bench;

import static org.awaitility.Awaitility.await;

import dev.kerneltap.streams.Cluster;
import dev.kerneltap.streams.StreamsRunner;
import dev.kerneltap.streams.TopicNames;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;

/** Kafka's own limit: a topology that reads {@code logs} and does nothing. Its arguments are a broker and a folder. */
public final class ReadOnly {
    private ReadOnly() {}

    public static void main(String[] args) throws InterruptedException {
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(TopicNames.DEFAULT.logs(), Consumed.with(Serdes.ByteArray(), Serdes.ByteArray()))
                .foreach((key, value) -> {});
        Cluster cluster = new Cluster(args[0], TopicNames.DEFAULT, Map.of());
        StreamsRunner runner = StreamsRunner.start(builder.build(), cluster, Path.of(args[1]));
        Runtime.getRuntime().addShutdownHook(new Thread(runner::close));
        await().atMost(Duration.ofMinutes(1)).until(runner::ready);
        System.out.println("Ready");
        runner.await();
    }
}
