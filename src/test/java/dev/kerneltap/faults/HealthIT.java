package dev.kerneltap.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.testing.Endpoint;
import dev.kerneltap.testing.Kerneltap;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Faults that Kafka passes over in silence, and that {@code run} names with a warning and a metric. */
@Tag("slow")
class HealthIT {
    private final Endpoint metrics = Endpoint.onFreePort();

    @TempDir
    Path scratch;

    @Test
    void anInstanceWithOtherFlagsAndAddedPartitionsAreNamed() throws IOException {
        try (Scene scene = new Scene(scratch);
                Admin admin = scene.cluster.connect()) {
            Kerneltap other = scene.start("run", "--state-dir", scratch.resolve("other"), "--include-defaults");
            Kerneltap run = run(scene);
            run.awaitErr("warning: another instance has other matching flags");
            other.awaitErr("warning: another instance has other matching flags");
            assertThat(metrics.sum("kerneltap_other_flags_threads")).isOne();
            scene.stop(other);
            scene.patiently()
                    .until(() ->
                            metrics.sum("kerneltap_other_flags_threads") == 0 && metrics.sum("kerneltap_ready") == 1);

            String logs = scene.cluster.names().logs();
            scene.cluster.await(admin.createPartitions(Map.of(logs, NewPartitions.increaseTo(5)))
                    .all());
            run.awaitErr("warning: " + logs + " has 5 partitions and the capture began with 3");
            assertThat(metrics.sum("kerneltap_added_partitions")).isEqualTo(2);

            scene.kill(run);
            try (Kerneltap again = Kerneltap.start(scratch, scene.configured("run"))) {
                assertThat(again.awaitExit()).isOne();
                assertThat(again.err().lines())
                        .last()
                        .asString()
                        .contains("the number of partitions of " + logs + " has changed");
            }
        }
    }

    @Test
    void recordsThatWereDeletedUnreadAreCountedAndThoseThatWereReadAreNot() throws IOException {
        try (Scene scene = new Scene(scratch);
                ForeignShipper shipper = new ForeignShipper(scene);
                Admin admin = scene.cluster.connect()) {
            var line = ForeignShipper.dated(shipper.record("pod", "a line"), 0);
            shipper.send(Collections.nCopies(4, line));
            Kerneltap first = run(scene);
            scene.patiently().until(() -> metrics.sum("kerneltap_lines_total") == 4);
            scene.stop(first);

            shipper.send(Collections.nCopies(5, line));
            TopicPartition partition = new TopicPartition(scene.cluster.names().logs(), 0);
            scene.cluster.await(admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(7)))
                    .all());
            Kerneltap second =
                    run(scene).awaitErr("warning: 3 record(s) of " + partition + " were deleted before they were read");
            scene.patiently().until(() -> metrics.sum("kerneltap_lines_total") == 2);
            assertThat(metrics.sum("kerneltap_expired_records_total")).isEqualTo(3);
            scene.stop(second);

            shipper.send(List.of(line));
            scene.cluster.await(admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(9)))
                    .all());
            Kerneltap third = run(scene);
            scene.patiently().until(() -> metrics.sum("kerneltap_lines_total") == 1);
            assertThat(third.err()).doesNotContain("warning: ");
        }
    }

    private Kerneltap run(Scene scene) {
        return scene.start("run", "--state-dir", scratch.resolve("state"), "--metrics-port", metrics.port())
                .awaitErr(Scene.READY);
    }
}
