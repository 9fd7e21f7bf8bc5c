package dev.kerneltap.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kerneltap.testing.Kerneltap;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The example consumer, which reads the events with librdkafka and fastavro. */
class ConsumerCheck {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itListsEveryWorkloadWithTheMostFrequentFirst(boolean registered, @TempDir Path scratch) throws Exception {
        try (RealRegistry registry = registered ? new RealRegistry() : null) {
            Capture capture = Capture.onTestBroker(registered ? registry.url() : null);
            Sample.ship(scratch, capture.flags());
            List<Long> counts;
            try (Kerneltap run = Kerneltap.start(scratch, "run", capture.flags())) {
                counts = capture.awaitCounts(Sample.CALLS).values().stream()
                        .sorted(Comparator.reverseOrder())
                        .toList();
                assertThat(run.stop()).isZero();
            }
            Path schema = Files.writeString(
                    scratch.resolve("unique.avsc"),
                    Kerneltap.run(scratch, "tail", "workloads.unique", "--print-schema")
                            .out());

            List<JsonNode> top = Program.run(
                            "consumer",
                            Program.tool("python/bin/python"),
                            "examples/consumer/top_workloads.py",
                            capture.cluster().bootstrapServers(),
                            "--topic=" + capture.cluster().names().unique(),
                            "--top=1000",
                            registered ? "--schema-registry=" + registry.url() : "--schema=" + schema)
                    .lines()
                    .map(Sample::json)
                    .toList();

            assertThat(top).map(line -> line.get("calls").asLong()).isEqualTo(counts);
            assertThat(top).map(line -> line.get("name").asText()).contains("merge_state_h32_d128");
        }
    }
}
