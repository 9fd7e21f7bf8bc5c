package dev.kerneltap.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** The shortcut reads a record as Jackson does. A space after the record is what makes Jackson read it. */
class FlatJsonTest {
    @Test
    void fluentBitsRecordIsFlat() {
        byte[] record = "{\"@timestamp\":1777669980.123456,\"offset\":70,\"log\":\"a \\\"b\\\"\\n\"}".getBytes(UTF_8);
        FlatJson json = new FlatJson(record, 0, record.length);

        assertThat(json.next()).isEqualTo(FlatJson.Value.FRACTION);
        assertThat(json.next()).isEqualTo(FlatJson.Value.INTEGER);
        assertThat(json.integer()).isEqualTo(70);
        assertThat(json.next()).isEqualTo(FlatJson.Value.STRING);
        assertThat(json.string()).asString(UTF_8).isEqualTo("a \"b\"\n");
        assertThat(json.next()).isEqualTo(FlatJson.Value.END);
    }

    @Test
    void aRecordWithASpaceAfterItIsNotFlat() {
        byte[] record = "{\"log\":\"a\"} ".getBytes(UTF_8);
        FlatJson json = new FlatJson(record, 0, record.length);

        assertThat(List.of(json.next(), json.next())).containsExactly(FlatJson.Value.STRING, FlatJson.Value.NOT_FLAT);
    }

    @Property(tries = 20_000)
    void aRecordReadsTheSameEitherWay(@ForAll("records") String record) {
        assertAgreement(record.getBytes(UTF_8));
    }

    @Property(tries = 20_000)
    void soDoesADamagedOne(
            @ForAll("records") String record, @ForAll @IntRange(max = 200) int place, @ForAll byte damage) {
        byte[] bytes = record.getBytes(UTF_8);
        assertAgreement(Arrays.copyOf(bytes, place % bytes.length));
        bytes[place % bytes.length] = damage;
        assertAgreement(bytes);
    }

    @Provide
    Arbitrary<String> records() {
        Arbitrary<String> names = Arbitraries.of(
                "log", "message", "path", "file", "stream", "logtag", "_p", "offset", "time", "", "l\\u006fg", "logs");
        Arbitrary<String> strings = Arbitraries.of(
                        "P",
                        "stdout",
                        "stderr",
                        " x=(1, 2)",
                        "}",
                        "\\n",
                        "\\r",
                        "\\t",
                        "\\\"",
                        "\\\\",
                        "\\/",
                        "\\b",
                        "\\u0041",
                        "\\x",
                        "é")
                .list()
                .ofMaxSize(3)
                .map(parts -> '"' + String.join("", parts) + '"');
        Arbitrary<String> others = Arbitraries.of(
                "0", "7", "07", "-7", "0.5", "7.", "1e3", "999999999999999999", "9999999999999999999", "null", "{}");
        return Combinators.combine(names, Arbitraries.oneOf(strings, strings, others))
                .as((name, value) -> '"' + name + "\":" + value)
                .list()
                .ofMaxSize(4)
                .map(fields -> "{" + String.join(",", fields) + "}");
    }

    private static void assertAgreement(byte[] record) {
        byte[] padded = new byte[record.length + 2];
        Arrays.fill(padded, (byte) ' ');
        System.arraycopy(record, 0, padded, 1, record.length);

        assertThat(show(Envelope.parse(padded, 1, padded.length - 1)))
                .isEqualTo(show(Envelope.parse(padded, 1, padded.length)));
    }

    private static List<Object> show(Envelope envelope) {
        if (envelope == null) {
            return List.of();
        }
        Delivery only = envelope.deliveries().get(0);
        return List.of(only.form, only.path(), only.offset, Arrays.toString(only.bytes), envelope.isDockerRecord());
    }
}
