package dev.kerneltap.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.call.Totals;
import dev.kerneltap.testing.CallCounts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.TopicConfig;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class LagIT {
    private static final int PIECES = 120;
    private static final Duration BETWEEN_PIECES = Duration.ofMinutes(15);

    @TempDir
    Path scratch;

    /** The topic takes the producer's times while it is filled, so its records look appended over the last 30 hours. */
    @Test
    void hoursOfLagAndOfSilenceInsideCallsChangeNothing() throws IOException {
        try (Scene scene = new Scene(scratch);
                ForeignShipper shipper = new ForeignShipper(scene)) {
            timeBy("CreateTime", scene);
            Instant start = Instant.now().minus(BETWEEN_PIECES.multipliedBy(PIECES + 1));
            List<Rank> ranks = List.of(scene.rank(), scene.rank(), scene.rank());
            List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
            for (int piece = 0; piece <= PIECES; piece++) {
                long time = start.plus(BETWEEN_PIECES.multipliedBy(piece)).toEpochMilli();
                for (int i = 0; i < ranks.size(); i++) {
                    String text = piece < PIECES
                            ? ranks.get(i).next(1_000)
                            : ranks.get(i).finish();
                    records.add(ForeignShipper.dated(shipper.chunk("rank-" + i, piece * 1_000L, text), time));
                }
            }
            shipper.send(records);
            timeBy("LogAppendTime", scene);

            scene.command("definitions", "publish", scene.definitions);
            scene.sink();
            scene.run("a");

            scene.awaitExact();
            assertThat(scene.awaitSettled()).isEqualTo(Totals.NONE);
            assertThat(CallCounts.unique(scene.cluster))
                    .anyMatch(workload -> workload.firstSeen() == start.toEpochMilli());
        }
    }

    private static void timeBy(String type, Scene scene) {
        TopicSettings.set(scene.cluster, scene.cluster.names().logs(), TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG, type);
    }
}
