package dev.kerneltap.call;

import static dev.kerneltap.call.Blocks.call;
import static dev.kerneltap.call.Blocks.tensor;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest {
    /** Reads the value with another after it, both with its indentation and without. */
    private static Value read(String logged) {
        String log = call("f", logged, "7");
        Reading reading = Reading.of(log + log.replaceAll("(?m)^ +", ""));
        assertThat(reading.damage).isEmpty();
        assertThat(reading.signatures.get(1)).isEqualTo(reading.signatures.get(0));
        List<Value> values = reading.calls().get(0).positional();
        assertThat(values).hasSize(2).endsWith(new Value.Numeric("7"));
        return values.get(0);
    }

    @Test
    void aTensorKeepsItsShapeAndDtypeAlone() {
        assertThat(read(tensor("(32, 8, 128)"))).isEqualTo(new Value.Tensor(List.of(32L, 8L, 128L), "bfloat16"));
        assertThat(read(tensor("(5,)"))).isEqualTo(new Value.Tensor(List.of(5L), "bfloat16"));
        assertThat(read(tensor("()"))).isEqualTo(new Value.Tensor(List.of(), "bfloat16"));
    }

    @Test
    void statisticsOfLevelFiveChangeNothing() {
        String statistics = "  min=-3.5\n  max=inf\n  mean=0.01\n  nan_count=0\n  inf_count=1\n)";

        assertThat(read(tensor("(5,)").replaceFirst("\\)$", statistics))).isEqualTo(read(tensor("(5,)")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "-1", "0.5", "1e-06", "-2.5e+30", "123456789012345678901234567890"})
    void aNumberKeepsItsText(String number) {
        assertThat(read(number)).isEqualTo(new Value.Numeric(number));
    }

    @ParameterizedTest
    @ValueSource(strings = {"inf", "-inf", "nan", "torch.bfloat16", "(1+2j)", "b'\\x00'", "range(0, 3)"})
    void whatJsonCannotHoldIsKeptAsItsRepr(String repr) {
        assertThat(read(repr)).isEqualTo(new Value.Opaque(repr));
    }

    @Test
    void constantsStringsAndEnumsAreRead() {
        assertThat(read("None")).isEqualTo(Value.NONE);
        assertThat(read("False")).isEqualTo(new Value.Bool(false));
        assertThat(read("'a\\'b\\n\\x01\\u20ac\\\\'")).isEqualTo(new Value.Text("a'b\n\u0001€\\"));
        assertThat(read("\"it's\"")).isEqualTo(new Value.Text("it's"));
        assertThat(read("'\\ud800'")).isEqualTo(new Value.Text("\ufffd"));
        assertThat(read("Routing.TopK (value=5)")).isEqualTo(new Value.EnumMember("Routing.TopK", "5"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Output value:", "[2026-05-02 21:13:00] FlashInfer API Call: g", "arg[1]:"})
    void aStringThatLooksLikeTheLoggersOwnTextStaysAString(String text) {
        assertThat(read("'" + text + "'")).isEqualTo(new Value.Text(text));
    }

    @Test
    void containersNest() {
        String pair = "(\n  [0]:     " + tensor("(4,)") + "\n  [1]:     [\n    [0]:       1\n  ]\n)";

        assertThat(read(pair).repr()).isEqualTo("(Tensor(shape=(4,), dtype=torch.bfloat16), [1])");
        assertThat(read("{\n  'a: b':     None\n  3:     ()\n}").repr()).isEqualTo("{'a: b': None, 3: ()}");
    }

    @Test
    void anFp4TensorKeepsItsFields() {
        Value value = read("FP4Tensor(\n  data=      " + tensor("(4,)") + "\n  scale_start_index=0\n)");

        assertThat(value.repr())
                .isEqualTo("FP4Tensor(data=Tensor(shape=(4,), dtype=torch.bfloat16), scale_start_index=0)");
    }

    @Test
    void aReprLosesItsAddressAndMaySpanLines() {
        assertThat(read("<a.B object at 0x7f423fba4740>")).isEqualTo(new Value.Opaque("<a.B object>"));
        assertThat(read("Config(\n  size=3,\n  hook=<function f at 0x7f42>\n)"))
                .isEqualTo(new Value.Opaque("Config( size=3, hook=<function f> )"));
        assertThat(read("Unbalanced(")).isEqualTo(new Value.Opaque("Unbalanced("));
    }

    @Test
    void keywordsAndDefaultsAreKeptApart() {
        Call call = Reading.of(Blocks.before("f", "1")
                        + "Keyword input arguments:\n  causal=\n    True\n"
                        + "Default parameters (not explicitly provided):\n  eps= [DEFAULT]\n    1e-06\n"
                        + Blocks.OUTPUT)
                .calls()
                .get(0);

        assertThat(call.keywords()).containsExactly(new Argument("causal", new Value.Bool(true)));
        assertThat(call.defaults()).containsExactly(new Argument("eps", new Value.Numeric("1e-06")));
    }
}
