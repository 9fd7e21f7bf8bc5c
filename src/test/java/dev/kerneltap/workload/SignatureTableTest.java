package dev.kerneltap.workload;

import static dev.kerneltap.testing.Invocation.bf16;
import static dev.kerneltap.testing.Invocation.int32;
import static dev.kerneltap.testing.Invocation.method;
import static dev.kerneltap.testing.Invocation.tuple;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kerneltap.definition.Catalog;
import dev.kerneltap.definition.InvalidJsonException;
import dev.kerneltap.testing.Invocation;
import dev.kerneltap.testing.Kernel;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SignatureTableTest {
    @Test
    void aUsersEntriesNamePositionsTupleItemsAndPlanInputs() throws InvalidJsonException {
        SignatureTable table = with("""
                {"mine.MyWrapper.plan": {"positional": ["self", "offsets", "scale"]},
                 "mine.MyWrapper.run": {"positional": ["self", "cache", "q"],
                                        "inputs": {"k": "cache[1]"},
                                        "plan_inputs": {"indptr": "offsets"}}}
                """);
        Kernel kernel = Kernel.of("k", "MyWrapper", "n m len", "q[n] k[m] indptr[len]:int32 scale:float32");
        Invocation run = method("MyWrapper", "run", tuple(bf16(5), bf16(6)), bf16(3))
                .after(method("MyWrapper", "plan", int32(4), 0.5));

        assertThat(Matching.show(Matching.outcome(new MatchSettings(true, false, table), run, kernel)))
                .isEqualTo("STRICT k n=3 m=6 len=4 | q k indptr scale=0.5");
    }

    @Test
    void aUsersEntryReplacesTheBuiltInOneWhateverItsModule() throws InvalidJsonException {
        SignatureTable table = with("{\"moved.rmsnorm\": {\"positional\": [\"weight\", \"input\"]}}");

        assertThat(table.find("flashinfer.norm.rmsnorm").positions())
                .containsEntry("weight", 0)
                .hasSize(2);
    }

    @Test
    void everySettingChangesTheMatchersDigest() throws InvalidJsonException {
        assertThat(Stream.of(
                                MatchSettings.defaults(),
                                new MatchSettings(true, false, SignatureTable.builtIn()),
                                new MatchSettings(false, true, SignatureTable.builtIn()),
                                new MatchSettings(false, false, SignatureTable.EMPTY),
                                new MatchSettings(false, false, with("{\"f\": {}}")))
                        .map(settings -> new Matcher(Catalog.of(List.of()), settings).digest()))
                .doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            []                                          | the table must be an object
            {"f": {"positionals": []}}                  | f has "positionals", which is not one of
            {"f": {"positional": "x, y"}}               | must be a list of strings
            {"f": {"positional": ["x", "x"]}}           | has "x" twice
            {"f": {"inputs": {"k": "cache[k]"}}}        | like cache[0]
            {"f": {"plan_inputs": {"k": "indptr "}}}    | "indptr " in "plan_inputs" of f is not the name
            {"f": {"positional": ["x, y"]}}             | is not the name of a parameter
            {"f": {"routing_method_type": {"a": "1"}}}  | must be an integer
            """)
    void namesWhatIsWrong(String json, String message) {
        assertThatThrownBy(() -> with(json))
                .isInstanceOf(InvalidJsonException.class)
                .hasMessageContaining(message);
    }

    private static SignatureTable with(String json) throws InvalidJsonException {
        return SignatureTable.builtIn().with(json.getBytes(UTF_8));
    }
}
