package dev.kerneltap.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kerneltap.cli.ToolRun;
import dev.kerneltap.testing.LoggedCase;
import dev.kerneltap.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportCommandTest {
    @TempDir
    Path scratch;

    @Test
    void namesEachFaultOfTheTemplatesAndTheApiThatHasNone() throws IOException {
        Path page = scratch.resolve("new/report.html");
        String[] faults = {
            "k_rope has rank 2 in the log and rank 3 in the definition",
            "workspace_buffer shares the axis num_pages with kv_cache",
            "value has head_dim 128 in the log and 192 in the definition",
            "no definition has an fi_api tag for gemm_fp8_nt_groupwise"
        };

        ToolRun run = LoggedCase.of("faulty-templates", scratch).run("report", "--html", page);

        assertThat(run.status()).isZero();
        assertThat(run.out())
                .startsWith("291 calls: 186 matched (35 leniently), 105 raw")
                .contains(faults);
        assertThat(page).content().contains(faults);
    }

    @ParameterizedTest
    @CsvSource({"--strict=false, lenient, 186", "--strict, raw, 151"})
    void faultyTemplatesMatchLenientlyOrStayRawForTheSameReasons(String flag, String outcome, int matched)
            throws IOException {
        JsonNode report = json(LoggedCase.of("faulty-templates", scratch).run("report", "--json", flag));

        List<String> causes = new ArrayList<>();
        for (JsonNode problem : report.get("problems")) {
            for (JsonNode cause : problem.get("causes")) {
                causes.add(String.join(
                        " ",
                        problem.get("api").asText(),
                        problem.get("outcome").asText(),
                        cause.get("kind").asText(),
                        cause.path("input").asText("-")));
            }
        }
        assertThat(report.get("matched").asInt()).isEqualTo(matched);
        assertThat(report.get("raw").asInt()).isEqualTo(291 - matched);
        assertThat(causes)
                .containsExactlyInAnyOrder(
                        "gemm_fp8_nt_groupwise raw no_definition -",
                        "mla_rope_quantize_fp8 " + outcome + " rank k_nope",
                        "mla_rope_quantize_fp8 " + outcome + " rank k_rope",
                        "trtllm_batch_decode_with_kv_cache_mla " + outcome + " rank kv_cache",
                        "trtllm_batch_decode_with_kv_cache_mla " + outcome + " aliased_axis workspace_buffer",
                        "trtllm_ragged_attention_deepseek " + outcome + " constant value",
                        "trtllm_ragged_attention_deepseek " + outcome + " aliased_axis workspace_buffer");
    }

    @Test
    void namesTheDefinitionWithShiftedAxesAndNoSetUpCall() throws IOException {
        JsonNode report = json(LoggedCase.of("page-size-one", scratch).run("report", "--json"));

        assertThat(report.get("problems")).isEmpty();
        assertThat(report.get("setup").asInt()).isEqualTo(13);
        assertThat(report.get("flags")).hasSize(1);
        assertThat(report.at("/flags/0/definition").asText()).isEqualTo("gqa_paged_decode_h24_kv128_d128_ps8");
        assertThat(report.at("/flags/0/cause").asText())
                .contains("page_size is 8 in the definition and 1 in the wrapper's plan");
    }

    @Test
    void countsWhatWasRejected() throws IOException {
        String call = Logs.rmsnorm("2026-05-02 21:13:00", 3, 8, "bfloat16");
        Path log = Files.writeString(scratch.resolve("api.log"), call + call.replace("(3, 8)", "(3, x)"));

        JsonNode report = json(ToolRun.of("report", "--json", "--log-file", log));

        assertThat(report.get("calls").asInt()).isEqualTo(1);
        assertThat(report.at("/rejected/0/kind").asText()).isEqualTo("bad_tensor");
        assertThat(report.at("/rejected/0/count").asInt()).isEqualTo(1);
    }

    @Test
    void needsExactlyOneSourceWithCallsInIt() throws IOException {
        Path empty = Files.writeString(scratch.resolve("empty.log"), "");

        assertThat(ToolRun.of("report").status()).isEqualTo(2);
        assertThat(ToolRun.of("report", "api.log").err()).contains("--log-file api.log");
        assertThat(ToolRun.of("report", "--log-file", empty, "--bootstrap-server", "unused")
                        .err())
                .contains("not both");
        assertThat(ToolRun.of("report", "--log-file", empty, "--html", scratch).err())
                .contains("is a folder");
        assertThat(ToolRun.of("report", "--log-file", empty))
                .matches(run -> run.status() == 1 && run.err().contains("FLASHINFER_LOGLEVEL=3"));
    }

    private static JsonNode json(ToolRun run) throws IOException {
        assertThat(run.status()).as(run.err()).isZero();
        return new ObjectMapper().readTree(run.out());
    }
}
