package dev.kerneltap.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.call.Blocks;
import dev.kerneltap.testing.CallCounts;
import dev.kerneltap.testing.Logs;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;

/**
 * Time at a usual size and at ten times that, with all else the same. Linear growth gives a ratio of 10, less what is
 * fixed; quadratic growth would give 100.
 */
final class ScalingBench {
    private static final String TIME = "2026-05-02 21:13:00";
    private static final int BLOCKS = 1_500;
    private static final int CALLS_A_STREAM = 200;
    private static final int DISTINCT_CALLS = 20_000;

    private final Setup setup;

    ScalingBench(Setup setup) {
        this.setup = setup;
    }

    private interface Sized {
        Figures seconds(int size) throws IOException, InterruptedException;
    }

    void run() throws IOException, InterruptedException {
        compare("lines in one block", 200, this::longBlocks);
        compare("streams", 100, this::manyStreams);
        compare("definitions of one API", 100, this::manyDefinitions);
    }

    private static void compare(String what, int size, Sized work) throws IOException, InterruptedException {
        Figures usual = work.seconds(size);
        Figures tenfold = work.seconds(10 * size);
        System.out.printf(
                "%s: %s s for %,d, %s s for %,d, %.1f times as long%n",
                what, usual, size, tenfold, 10 * size, tenfold.median() / usual.median());
    }

    private Figures longBlocks(int lines) throws IOException, InterruptedException {
        String[] tensors =
                Collections.nCopies(lines / 9, Blocks.tensor("(8, 64)")).toArray(String[]::new);
        return drained(Blocks.call("long_block", tensors), BLOCKS, 1);
    }

    private Figures manyStreams(int streams) throws IOException, InterruptedException {
        return drained(Blocks.call("short_block", Blocks.tensor("(8, 64)")), CALLS_A_STREAM, streams);
    }

    /** One line a record, which is the form in which the cost of storing state shows. */
    private Figures drained(String block, int calls, int streams) throws IOException, InterruptedException {
        Figures seconds = new Figures();
        setup.convert(Files.writeString(setup.scratch().resolve("block.log"), block), setup.traces());
        CallCounts right = setup.written().times(calls * streams);
        assertThat(right.calls()).isEqualTo((long) calls * streams);
        try (Drain drain = new Drain(setup)) {
            drain.fill(block.repeat(calls).lines().toList(), streams, Form.BARE);
            for (int run = 0; run < setup.runs(); run++) {
                seconds.add(drain.capture(right));
            }
        }
        return seconds;
    }

    /** Every call is new and every definition is a candidate for it, so nothing is spared. */
    private Figures manyDefinitions(int definitions) throws IOException, InterruptedException {
        Path traces = setup.emptied("traces");
        for (int hidden = 1; hidden <= definitions; hidden++) {
            Files.writeString(traces.resolve(hidden + ".json"), Logs.definition("norm_" + hidden, hidden, "bfloat16"));
        }
        Path log = setup.scratch().resolve("norms.log");
        try (Writer out = Files.newBufferedWriter(log)) {
            for (int call = 1; call <= DISTINCT_CALLS; call++) {
                out.write(Logs.rmsnorm(TIME, call, 1 + call % definitions, "bfloat16"));
            }
        }
        Figures seconds = new Figures();
        for (int run = 0; run < setup.runs(); run++) {
            Timed convert = setup.convert(log, traces, "--strict");
            assertThat(convert.matched()).isEqualTo(DISTINCT_CALLS);
            seconds.add(convert.seconds());
        }
        return seconds;
    }
}
