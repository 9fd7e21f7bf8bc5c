package dev.kerneltap.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.testing.CallCounts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** What the topology costs in CPU, apart from its broker. */
final class CpuBench {
    private static final int FEW_PARTITIONS = 6;
    private static final int MANY_PARTITIONS = 26;
    private static final int LOGS = 64;
    private static final int WHOLE_LOGS = 8;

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
        Drain.Flags uncapped = new Drain.Flags(1, Math.toIntExact(right.calls()), true);
        Figures rounded = new Figures();
        Figures exact = new Figures();
        try (Drain drain = new Drain(setup)) {
            drain.command("ship", "--once", "--log-file", setup.log());
            drain.capture(near, Drain.Flags.DEFAULT);
            for (int run = 0; run < setup.runs(); run++) {
                rounded.add(
                        right.calls() / drain.capture(near, Drain.Flags.DEFAULT).cpuSeconds());
                exact.add(right.calls()
                        / drain.capture(Drain.published(right), uncapped).cpuSeconds());
            }
        }
        System.out.printf("%s%n", right);
        System.out.printf("new shapes, default cap: %s calls for each CPU second%n", rounded);
        System.out.printf("new shapes, every one kept: %s calls for each CPU second%n", exact);
    }

    /** The calls of eight whole logs, in enough short ones to reach nearly every partition. */
    void partitions() throws IOException, InterruptedException {
        String whole = Files.readString(setup.log());
        String head = whole.substring(0, whole.lastIndexOf("\n\n====", whole.length() / (LOGS / WHOLE_LOGS)) + 2);
        Path logs = setup.emptied("logs");
        for (int log = 0; log < LOGS; log++) {
            Files.writeString(logs.resolve("fi_" + log + ".log"), head);
        }
        setup.convert(logs.resolve("fi_0.log"), setup.traces());
        Drain.Check right = Drain.exactly(setup.written().times(LOGS));
        Figures[] cpu = {new Figures(), new Figures()};
        Figures[] files = {new Figures(), new Figures()};
        int[] partitions = {FEW_PARTITIONS, MANY_PARTITIONS};
        for (int turn = 0; turn < 2 * setup.runs(); turn++) {
            try (Drain drain = new Drain(setup, partitions[turn % 2])) {
                drain.command("ship", "--once", "--log-file", logs);
                Drain.Cost cost = drain.service(right);
                cpu[turn % 2].add(cost.cpuSeconds());
                files[turn % 2].add((double) cost.tableFiles());
            }
        }
        for (int i = 0; i < 2; i++) {
            System.out.printf(
                    "%d partitions: %s CPU seconds, %s RocksDB files written%n", partitions[i], cpu[i], files[i]);
        }
        System.out.printf("ratio of CPU: %.2f%n", cpu[1].median() / cpu[0].median());
    }

    private static Map<String, Long> byFile(CallCounts calls) {
        Map<String, Long> files = new TreeMap<>();
        calls.counts().forEach((line, count) -> files.merge(line.substring(0, line.indexOf(": ")), count, Long::sum));
        return files;
    }
}
