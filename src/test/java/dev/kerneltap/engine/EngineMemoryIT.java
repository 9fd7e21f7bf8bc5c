package dev.kerneltap.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.testing.Kerneltap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code steps} and {@code spec-decode} stream: a log four times the size of their heap loses nothing. */
class EngineMemoryIT {
    private static final int HEAP_MIB = 24;

    @ParameterizedTest
    @CsvSource({"steps, --log-file, --output-file, step_id, 4", "spec-decode, --engine-log, --output, clock, 3"})
    void aLogLargerThanTheHeapIsReadWhole(
            String command, String logFlag, String outputFlag, String member, long inARound, @TempDir Path scratch)
            throws IOException {
        String round = ServerLines.block(1, 457, 1)
                + ServerLines.iteration(12)
                + ServerLines.prefill(" TP0")
                + ServerLines.decode("")
                + ServerLines.throughput("03-14 10:00:01", "Engine 003")
                + ServerLines.metrics("03-14 10:00:02", "61.6")
                + ServerLines.metrics("03-14 10:00:12", "50.0");
        int rounds = 4 * (HEAP_MIB << 20) / round.length();
        Path log = Files.write(scratch.resolve("server.log"), Collections.nCopies(rounds, round));

        try (Kerneltap run = Kerneltap.start(
                scratch, List.of("-Xmx" + HEAP_MIB + "m"), command, logFlag, log, outputFlag, "out.json")) {
            assertThat(run.awaitExit()).as(run::err).isZero();
        }
        try (Stream<String> lines = Files.lines(scratch.resolve("out.json"))) {
            assertThat(lines.filter(line -> line.contains('"' + member + '"')).count())
                    .isEqualTo(inARound * rounds);
        }
    }
}
