package dev.kerneltap.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.streams.CaptureTopology;
import dev.kerneltap.testing.CallCounts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** What the topology costs in CPU, apart from its broker. */
final class CpuBench {
    private static final int FEW_PARTITIONS = 6;
    private static final int MANY_PARTITIONS = 26;
    private static final int LOGS = 2 * MANY_PARTITIONS;

    private final Setup setup;

    CpuBench(Setup setup) {
        this.setup = setup;
    }

    /** One log that seldom repeats a call: with the default cap, and with one that keeps every shape. */
    void newShapes() throws IOException, InterruptedException {
        CallCounts right = setup.scored();
        Drain.Check near = cluster -> {
            CallCounts published = CallCounts.published(cluster);
            assertThat(byFile(published)).isEqualTo(byFile(right));
            assertThat(right.counts().keySet().containsAll(published.counts().keySet()))
                    .as("every workload ran")
                    .isTrue();
        };
        int uncapped = Math.toIntExact(right.calls());
        Figures rounded = new Figures();
        Figures exact = new Figures();
        try (Drain drain = new Drain(setup)) {
            drain.command("ship", "--once", "--log-file", setup.log());
            drain.capture(near, CaptureTopology.DEFAULT_CAP);
            for (int run = 0; run < setup.runs(); run++) {
                rounded.add(right.calls()
                        / drain.capture(near, CaptureTopology.DEFAULT_CAP).cpuSeconds());
                exact.add(right.calls()
                        / drain.capture(Drain.published(right), uncapped).cpuSeconds());
            }
        }
        System.out.printf("%s%n", right);
        System.out.printf("new shapes, default cap: %s calls for each CPU second%n", rounded);
        System.out.printf("new shapes, every one kept: %s calls for each CPU second%n", exact);
    }

    /**
     * Two processes, each on a broker of its own, are sent the same logs in turn. In the first round they compile their
     * code and every partition's ledger learns the shapes, so that is given apart.
     */
    void partitions() throws IOException, InterruptedException {
        CallCounts ofRound = setup.scored().times(LOGS);
        try (Drain few = new Drain(setup, FEW_PARTITIONS);
                Drain many = new Drain(setup, MANY_PARTITIONS);
                Service onFew = few.service();
                Service onMany = many.service()) {
            Figures[] cpu = {new Figures(), new Figures()};
            for (int round = 0; round <= setup.runs(); round++) {
                Path logs = setup.copies(LOGS);
                // Not the events: a log that waits for its turn inside a call can give one more, which is never
                // corrected.
                Drain.Check right = Drain.published(ofRound.times(round + 1));
                double[] seconds = {few.feed(onFew, logs, right), many.feed(onMany, logs, right)};
                if (round == 0) {
                    System.out.printf(
                            "first round: %.1f and %.1f CPU seconds, a ratio of %.2f%n",
                            seconds[0], seconds[1], seconds[1] / seconds[0]);
                } else {
                    cpu[0].add(seconds[0]);
                    cpu[1].add(seconds[1]);
                }
            }
            String format = "%d partitions: %s CPU seconds a round, %d RocksDB files in all%n";
            System.out.printf(format, FEW_PARTITIONS, cpu[0], onFew.tableFiles());
            System.out.printf(format, MANY_PARTITIONS, cpu[1], onMany.tableFiles());
            System.out.printf("ratio of CPU: %.2f%n", cpu[1].median() / cpu[0].median());
        }
    }

    private static Map<String, Long> byFile(CallCounts calls) {
        Map<String, Long> files = new TreeMap<>();
        calls.counts().forEach((line, count) -> files.merge(line.substring(0, line.indexOf(": ")), count, Long::sum));
        return files;
    }
}
