package dev.kerneltap.report.ranking;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kerneltap.cli.ToolRun;
import dev.kerneltap.cost.CostModel;
import dev.kerneltap.cost.GpuTable;
import dev.kerneltap.cost.Timings;
import dev.kerneltap.engine.GraphMode;
import dev.kerneltap.engine.StepPhase;
import dev.kerneltap.engine.Sweep.Serves;
import dev.kerneltap.observe.ServerId;
import dev.kerneltap.profile.GraphSizes;
import dev.kerneltap.profile.KvContext;
import dev.kerneltap.profile.Profile;
import dev.kerneltap.profile.ServerStart;
import dev.kerneltap.profile.ServerState;
import dev.kerneltap.profile.StepCount;
import dev.kerneltap.testing.LoggedCase;
import dev.kerneltap.testing.Profiles;
import dev.kerneltap.testing.SimulatedServer;
import dev.kerneltap.testing.SmallFleet;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RankingTest {
    @TempDir
    Path scratch;

    @Test
    void rowsComeByTimeAndThoseWithNoneLastAndNotFree() throws IOException {
        List<JsonNode> rows =
                rows(ToolRun.of(SmallFleet.in(scratch).command("profile", "--gpu", "B200", "--format", "jsonl")));

        JsonNode last = rows.get(rows.size() - 1);
        assertThat(last.toString()).contains("packbits", "\"gpu_seconds\":null,\"cost_source\":null", "no formula");
        assertThat(rows.subList(0, rows.size() - 1))
                .isSortedAccordingTo(Comparator.comparingDouble(
                        row -> -row.get("gpu_seconds").asDouble()))
                .filteredOn(row -> row.get("definition").asText().equals(SmallFleet.ATTENTION)
                        && row.get("replayed").asLong() > 0)
                .isNotEmpty()
                .allSatisfy(row -> {
                    // Keys and values of 4 heads of 128, and the queries and results of 20, all in 2 bytes.
                    double bytes = 2048 * row.get("context_tokens").asDouble()
                            + 10_240 * row.at("/axes/batch_size").asLong();
                    assertThat(row.get("bytes").asDouble()).isCloseTo(bytes, withinPercentage(0.1));
                    assertThat(row.get("gpu_seconds").asDouble())
                            .isCloseTo(row.get("calls").asLong() * bytes / 7.7e12, withinPercentage(0.1));
                    assertThat(row.get("bound").asText()).isEqualTo("memory");
                });
    }

    @Test
    void theTableNamesWhatHasNoTimeAndEachServersPadding() throws IOException {
        SmallFleet fleet = SmallFleet.in(scratch);

        assertThat(ToolRun.of(fleet.command("profile")).out())
                .contains("rooflines on B200: lower bounds", "FlashInfer 0.6.10", "--cuda-graph-bs-decode ")
                .containsSubsequence(SmallFleet.ATTENTION, "Not ranked", "packbits (no definition)", "no formula");
        assertThat(ToolRun.of(fleet.command("profile", "--where", "server=" + SmallFleet.ODD_SERVER))
                        .out())
                .contains("ranked by calls: the log names no GPU; give --gpu");
        assertThat(ToolRun.of(fleet.command("profile", "--gpu", "B9")).err()).contains("give one of", "B200");
    }

    @Test
    void deepSeeksTimeIsMostlyItsExpertsThoughFewOfItsCallsAre() throws IOException {
        List<JsonNode> rows =
                rows(LoggedCase.of("deepseek-short", scratch).run("profile", "--gpu", "B200", "--format", "jsonl"));

        List<JsonNode> experts = rows.stream()
                .filter(row -> row.get("api").asText().endsWith("_moe"))
                .toList();
        assertThat(rows).allMatch(row -> row.get("gpu_seconds").asDouble() > 0);
        assertThat(sum(experts, "calls") / sum(rows, "calls")).isBetween(0.02, 0.04);
        assertThat(sum(experts, "gpu_seconds") / sum(rows, "gpu_seconds")).isBetween(0.6, 0.8);
    }

    private List<JsonNode> rows(ToolRun run) throws IOException {
        assertThat(run.status()).as(run.err()).isZero();
        return LoggedCase.lines(Files.writeString(scratch.resolve("rows.jsonl"), run.out()));
    }

    private static double sum(List<JsonNode> rows, String member) {
        return rows.stream().mapToDouble(row -> row.get(member).asDouble()).sum();
    }

    @Test
    void rowsThatKeepNoCostGiveTheSameOutput() throws IOException {
        Profile profile = Profiles.of(new SimulatedServer(3).logs);
        CostModel costs = new CostModel(GpuTable.builtIn(), GpuTable.builtIn().find("B200"), Timings.NONE);
        StringWriter kept = new StringWriter();
        StringWriter again = new StringWriter();

        RowOutput.jsonl(Ranking.of(profile, List.of(), costs), kept);
        RowOutput.jsonl(Ranking.of(profile, List.of(), costs, 0), again);

        assertThat(again.toString()).contains("roofline").isEqualTo(kept.toString());
    }

    @Test
    void vllmHasOneListOfSizesWhichKeepsTheLargestGraphOfEachKind() {
        List<GraphSizes> graphs = List.of(
                new GraphSizes("PIECEWISE", Serves.PIECEWISE, List.of(2, 4, 16), 1, "--sizes", 1),
                new GraphSizes("FULL", Serves.FULL_DECODE, List.of(2, 4), 1, "--sizes", 1));
        ServerStart start = new ServerStart(1, false, "vllm", "m", "", 1, 1, 1, 1, new TreeMap<>(), graphs, null);
        ServerState server = new ServerState(
                new ServerId("a", "", ""), new TreeMap<>(), "", Map.of(), null, 1, 1, 1, 300, 300, List.of(start), 0);

        List<Padding> padding = Padding.of(server, List.of(steps("FULL", 3, 4, 9), steps("PIECEWISE", 11, 16, 5)));

        assertThat(padding)
                .singleElement()
                .extracting(own -> own.advice(null).argument())
                .isEqualTo("--sizes 4 11 16");
    }

    private static StepCount steps(String sweep, int size, int padded, long steps) {
        return new StepCount(
                1,
                0,
                StepPhase.DECODE,
                GraphMode.valueOf(sweep),
                sweep,
                size,
                padded,
                steps,
                false,
                KvContext.NONE,
                300,
                300);
    }
}
