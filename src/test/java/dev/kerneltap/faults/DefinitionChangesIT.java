package dev.kerneltap.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.cli.ToolRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DefinitionChangesIT {
    @TempDir
    Path scratch;

    @Test
    void callsFollowTheDefinitionsWithoutTheLogs() throws IOException {
        try (Scene scene = new Scene(scratch)) {
            scene.sink();
            for (int i = 0; i < 6; i++) {
                Rank rank = scene.rank();
                Rank.append(scene.logs.resolve(i + ".log"), rank.next(200_000) + rank.finish());
            }
            scene.command("ship", "--once", "--log-file", scene.logs, "--position-file", scratch.resolve("positions"));
            scene.run("a").awaitErr(Scene.READY);
            scene.awaitSettled();
            assertThat(Workloads.linesIn(scene.out).keySet())
                    .isNotEmpty()
                    .allMatch(line -> line.contains("\"definition\": null"));
            deleteLogRecords(scene);

            scene.command("definitions", "publish", scene.definitions);
            long all = scene.awaitExact().callsIn("rmsnorm");

            Path half = scene.define("half.json", "norm", "float16");
            scene.command("definitions", "publish", half);
            assertThat(scene.awaitExact().callsIn("norm")).isPositive().isLessThan(all);

            Path brain = scene.define("brain.json", "norm", "bfloat16");
            scene.command("definitions", "publish", brain);
            assertThat(scene.command("definitions", "list").lines().filter(line -> line.startsWith("norm@")))
                    .hasSize(2);
            assertThat(scene.awaitExact().callsIn("norm")).isEqualTo(all);
            assertThat(scene.out.resolve("rmsnorm.jsonl")).doesNotExist();

            Files.delete(half);
            assertThat(scene.command("definitions", "publish", "--replace", brain))
                    .contains("deleted 1 other variant");
            assertThat(scene.awaitExact().callsIn("rmsnorm")).isPositive();

            scene.command("definitions", "publish", scene.define("next.json", "other_norm", "bfloat16"));
            Files.delete(brain);
            scene.command("definitions", "delete", "norm");
            assertThat(scene.awaitExact().callsIn("other_norm")).isPositive();
            assertThat(scene.out.resolve("norm.jsonl")).doesNotExist();

            ToolRun again = ToolRun.of(scene.configured("definitions", "delete", "norm"));
            assertThat(again.status()).isEqualTo(1);
            assertThat(again.err()).contains("there is no definition norm");
        }
    }

    private static void deleteLogRecords(Scene scene) {
        Map<TopicPartition, RecordsToDelete> all = new HashMap<>();
        for (int partition = 0; partition < Scene.PARTITIONS; partition++) {
            all.put(new TopicPartition(scene.cluster.names().logs(), partition), RecordsToDelete.beforeOffset(-1));
        }
        try (Admin admin = scene.cluster.connect()) {
            scene.cluster.await(admin.deleteRecords(all).all());
        }
    }
}
