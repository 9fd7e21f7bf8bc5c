package dev.kerneltap.workload;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.call.Reading;
import dev.kerneltap.call.Signature;
import dev.kerneltap.definition.Catalog;
import dev.kerneltap.definition.DefinitionFiles;
import dev.kerneltap.log.file.LogFile;
import dev.kerneltap.testing.LoggedCase;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code -Dkerneltap.seeds=N} tries N variants of each call. */
class CallLinesTest {
    @TempDir
    Path scratch;

    @ParameterizedTest
    @CsvSource({
        "every-api, true, 8000000",
        "every-api, false, 8000000",
        "wrappers, true, 8000000",
        "wrappers, false, 20000",
        "deepseek-short, true, 8000000",
        "faulty-templates, true, 20000",
        "page-size-one, true, 8000000"
    })
    void everyCallGetsTheLineOfItsMatchWhateverItsSizes(String name, boolean withTable, int maxBytes)
            throws IOException {
        LoggedCase logged = LoggedCase.of(name, scratch);
        Catalog catalog = Catalog.of(DefinitionFiles.load(List.of(logged.definitions()), warning -> {}));
        Matcher matcher = new Matcher(
                catalog,
                new MatchSettings(false, !withTable, withTable ? SignatureTable.builtIn() : SignatureTable.EMPTY));
        CallLines lines = new CallLines(matcher, maxBytes);
        Random random = new Random(name.hashCode());
        try (InputStream log = new LogFile(logged.log()).open()) {
            String text = new String(log.readAllBytes(), UTF_8);
            // Rows in two dimensions, which a match multiplies.
            String folded = text.replaceAll("shape=\\((\\d+), (\\d{4})\\)", "shape=(3, $1, $2)");
            for (Signature ran : new LinkedHashSet<>(Reading.of(text + folded).signatures)) {
                for (long variant = Long.getLong("kerneltap.seeds", 30); variant > 0; variant--) {
                    Signature call = resized(ran, random);
                    WorkloadLine right =
                            WorkloadLine.of(matcher.match(call.call()).workload());

                    assertThat(text(lines.apply(call))).as("%s", call).isEqualTo(text(right));
                }
            }
        }
    }

    /** Equal sizes mostly change together, and neighbours mostly stay neighbours, so that many variants still match. */
    private static Signature resized(Signature call, Random random) {
        boolean integersToo = random.nextInt(5) == 0;
        long[] sizes = call.sizes();
        long[] movable = integersToo ? call.sizes() : call.splitExtents().sizes();
        if (movable.length == 0) {
            return call;
        }
        long[] before = sizes.clone();
        Map<Long, Long> changes = new HashMap<>();
        for (int left = random.nextInt(3); left >= 0; left--) {
            long from = movable[random.nextBoolean() ? 0 : random.nextInt(movable.length)];
            long to = switch (random.nextInt(6)) {
                case 0 -> random.nextInt(5);
                case 1 -> call.sizes()[random.nextInt(call.sizes().length)];
                default -> random.nextInt(1 << random.nextInt(20));
            };
            changes.put(from, to);
            changes.put(from + 1, random.nextInt(4) == 0 ? from + 1 : to + 1);
        }
        Arrays.setAll(sizes, i -> random.nextInt(100) == 0 ? before[i] : changes.getOrDefault(before[i], before[i]));
        long[] ones = new long[sizes.length];
        Arrays.fill(ones, 1);
        long[] isInteger = call.withSizes(ones).splitExtents().form().sizes();
        Arrays.setAll(sizes, i -> integersToo || isInteger[i] == 0 ? sizes[i] : before[i]);
        return call.withSizes(sizes);
    }

    private static String text(WorkloadLine line) {
        return line.matched() + " " + line.key() + " " + line.id() + " " + new String(line.bytes(), US_ASCII);
    }
}
