package dev.kerneltap.workload;

import static dev.kerneltap.testing.Invocation.bf16;
import static dev.kerneltap.testing.Invocation.tuple;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.uuid.Generators;
import dev.kerneltap.call.Value;
import dev.kerneltap.testing.Invocation;
import dev.kerneltap.testing.Kernel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadLineTest {
    private final WorkloadLine matched =
            WorkloadLine.of(Matching.outcome(Invocation.rmsnorm(3, 8), Kernel.rmsnorm(8, "bfloat16"))
                    .workload());

    @Test
    void aMatchedLineHasTheVersion5UuidOfItsContent() {
        String content = """
                {"definition": "rmsnorm_h8", "workload": {"uuid": "%s", "axes": {"batch": 3}, "inputs": \
                {"hidden_states": {"type": "random"}, "weight": {"type": "random"}}}, "solution": null, \
                "evaluation": null}""";
        UUID uuid = Generators.nameBasedGenerator(UUID.fromString("6b1f0c5e-9d2a-4f7b-8c3e-5a71d4e0b962"))
                .generate(content.formatted(""));

        assertThat(new String(matched.bytes(), UTF_8)).isEqualTo(content.formatted(uuid) + "\n");
        assertThat(matched.key()).isEqualTo("rmsnorm_h8/" + uuid);
    }

    @Test
    void aRawLineIsStrictJsonForEveryKindOfValue() {
        Invocation call = Invocation.of("f", bf16(8), null, "é\"\n", new Value.Opaque("nan"), tuple(bf16(2)))
                .with("mode", new Value.EnumMember("Mode.A", "1"))
                .byDefault("flag", true);

        assertThat(new String(WorkloadLine.of(Inputs.raw(call.call(), true)).bytes(), UTF_8))
                .startsWith("{\"definition\": null, ")
                .endsWith("""
                        "api": "f", "inputs": {"arg_0": {"type": "random", "shape": [8], "dtype": "bfloat16"}, \
                        "arg_1": {"type": "scalar", "value": null}, \
                        "arg_2": {"type": "scalar", "value": "\\u00e9\\"\\n"}, \
                        "arg_3": {"type": "literal", "repr": "nan"}, \
                        "arg_4": {"type": "literal", "repr": "(Tensor(shape=(2,), dtype=torch.bfloat16),)"}, \
                        "kwarg_mode": {"type": "enum", "name": "Mode.A", "value_repr": "1"}, \
                        "default_flag": {"type": "scalar", "value": true}}}, "solution": null, "evaluation": null}
                        """);
    }

    @Test
    void theOrderOfKeywordsMakesNoNewWorkload() {
        assertThat(Inputs.raw(Invocation.of("f").with("a", 1).with("b", 2).call(), false))
                .isEqualTo(
                        Inputs.raw(Invocation.of("f").with("b", 2).with("a", 1).call(), false));
    }

    @Test
    void repeatsDifferOnlyInTheirUuids() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (long ordinal = 0; ordinal < 1000; ordinal++) {
            matched.writeRepeat(out, ordinal);
        }
        String lines = out.toString(UTF_8);

        assertThat(lines.lines()).hasSize(1000).doesNotHaveDuplicates();
        assertThat(lines.replaceAll("[-0-9a-f]{36}", matched.uuid()))
                .isEqualTo(new String(matched.bytes(), UTF_8).repeat(1000));
    }

    @ParameterizedTest
    @CsvSource({"Wrapper.run, Wrapper.run", "../../etc/x, .._.._etc_x", "a <é> b, a_b", "a_ 😀_b, a___b", "'', _"})
    void aNameBecomesAPlainFileName(String name, String stem) {
        assertThat(FileStems.of(name)).isEqualTo(stem);
    }

    @Test
    void longNamesStayApartAndWithinTheFileSystemsLimit() {
        assertThat(FileStems.of("x".repeat(400) + "a")).hasSize(200).isNotEqualTo(FileStems.of("x".repeat(400) + "b"));
    }
}
