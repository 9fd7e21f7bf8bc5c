package dev.kerneltap.definition;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kerneltap.failure.Failure;
import dev.kerneltap.testing.Kernel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefinitionTest {
    @TempDir
    Path folder;

    private final List<String> warnings = new ArrayList<>();

    @Test
    void readsAxesAndInputsInTheirWrittenOrder() {
        Definition definition = Kernel.of("k", "m.f", "n d=8 open=?", "x[n,d]:torch.float16 eps?:float32")
                .definition();

        assertThat(definition.apis()).containsExactly("flashinfer.m.f");
        assertThat(definition.axes())
                .containsExactly(
                        new Axis("n", true, OptionalLong.empty()),
                        new Axis("d", false, OptionalLong.of(8)),
                        new Axis("open", false, OptionalLong.empty()));
        assertThat(definition.inputs())
                .containsExactly(
                        new Operand("x", false, List.of("n", "d"), "float16", false),
                        new Operand("eps", true, List.of(), "float32", true));
    }

    @Test
    void keyCoversDtypesAndCodeButNotDescriptions() {
        Definition plain = Kernel.rmsnorm(8, "bfloat16").definition();
        Definition otherCode =
                Kernel.rmsnorm(8, "bfloat16").reference("def run(): ...").definition();

        assertThat(Kernel.rmsnorm(8, "bfloat16")
                        .describing("weight", "Gain.")
                        .definition()
                        .key())
                .isEqualTo(plain.key())
                .startsWith("rmsnorm_h8@");
        assertThat(Kernel.rmsnorm(8, "float16").definition().key()).isNotEqualTo(plain.key());
        assertThat(otherCode.key()).isNotEqualTo(plain.key());
        assertThat(otherCode.structure()).isEqualTo(plain.structure());
    }

    @Test
    void catalogIsTheSameInAnyOrderAndKeepsTheFullerCopy() {
        Definition bare = Kernel.rmsnorm(8, "bfloat16").definition();
        Definition described =
                Kernel.rmsnorm(8, "bfloat16").describing("weight", "Gain.").definition();
        Definition half = Kernel.rmsnorm(8, "float16").definition();

        Catalog catalog = Catalog.of(List.of(bare, described, half));
        Catalog reversed = Catalog.of(List.of(half, described, bare));

        assertThat(catalog.definitions()).isEqualTo(reversed.definitions()).containsExactlyInAnyOrder(described, half);
        assertThat(catalog.digest())
                .isEqualTo(reversed.digest())
                .isNotEqualTo(Catalog.of(List.of(half)).digest());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"inputs": {}}                                                   | "name" must be a string
            {"name": "k", "axes": {}}                                        | "inputs" is missing
            {"name": "a\\u001b", "inputs": {}}                               | printable characters
            {"name": "k", "inputs": {}, "axes": {"n": {"type": "free"}}}     | must be "const" or "var"
            {"name": "k", "inputs": {}, "axes": {"n": {"type": "const", "value": 1.5}}} | must be an integer
            {"name": "k", "inputs": {"x": {"shape": "n"}}}                   | the shape of input "x"
            {"name": "k", "inputs": {"x": {}, "x": {}}}                      | "x" is given twice
            {"name": "k", "inputs": {                                        | not valid JSON at line 1
            {"name": "k", "inputs": {}} {}                                   | more follows
            """)
    void namesWhatIsWrong(String json, String message) {
        assertThatThrownBy(() -> Definition.parse(json.getBytes(UTF_8)))
                .isInstanceOf(InvalidDefinitionException.class)
                .hasMessageContaining(message);
    }

    @Test
    void refusesWhatIsTooLargeOrTooDeep() {
        byte[] large = Kernel.rmsnorm(8, "bfloat16")
                .reference("#".repeat(Definition.MAX_BYTES))
                .json()
                .getBytes(UTF_8);

        assertThatThrownBy(() -> Definition.parse(large)).hasMessageContaining("larger than 512 KiB");
        assertThatThrownBy(() -> Definition.parse("[".repeat(100_000).getBytes(UTF_8)))
                .isInstanceOf(InvalidDefinitionException.class);
    }

    @Test
    void damagedBytesAreEitherReadOrRefused() {
        byte[] sound = Kernel.pagedDecode(8).json().replaceAll("\\s*\n\\s*", "").getBytes(UTF_8);
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 3000; round++) {
            byte[] damaged = sound.clone();
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt(256);
            try {
                assertThat(Definition.parse(damaged).name()).isNotEmpty();
            } catch (InvalidDefinitionException e) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1, 2999);
    }

    @Test
    void findsDefinitionsAtAnyDepthAndPassesOverOtherDocuments() throws IOException {
        write("definitions/norm/a.json", Kernel.rmsnorm(8, "bfloat16").json().getBytes(UTF_8));
        write(
                "windows.JSON",
                Kernel.rmsnorm(16, "bfloat16").json().replace("\n", "\r\n").getBytes(UTF_16));
        write("marked.json", ("\ufeff" + Kernel.rmsnorm(32, "bfloat16").json()).getBytes(UTF_8));
        write(".git/hidden.json", Kernel.rmsnorm(64, "bfloat16").json().getBytes(UTF_8));
        write("solutions/me/s.json", "{\"name\": \"s\", \"definition\": \"rmsnorm_h8\"}".getBytes(UTF_8));

        assertThat(DefinitionFiles.load(List.of(folder), warnings::add))
                .extracting(Definition::name)
                .containsExactly("rmsnorm_h16", "rmsnorm_h32", "rmsnorm_h8");
        assertThat(warnings).isEmpty();
    }

    @Test
    void aBrokenFileCostsOneWarning() throws IOException {
        write("good.json", Kernel.rmsnorm(8, "bfloat16").json().getBytes(UTF_8));
        write("half.json", "{\"name\": ".getBytes(UTF_8));

        assertThat(DefinitionFiles.load(List.of(folder), warnings::add)).hasSize(1);
        assertThat(warnings).singleElement().asString().contains("half.json", "dump it again");
    }

    @Test
    void aMissingFolderIsWrongUsage() {
        assertThatThrownBy(() -> DefinitionFiles.load(List.of(folder.resolve("none")), warnings::add))
                .isInstanceOfSatisfying(
                        Failure.class,
                        failure -> assertThat(failure.exitStatus()).isEqualTo(2));
    }

    private void write(String path, byte[] content) throws IOException {
        Files.createDirectories(folder.resolve(path).getParent());
        Files.write(folder.resolve(path), content);
    }
}
