package dev.kerneltap.convert;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LineCountsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void countsAreTheSameOnTheHeapAndInFilesAndNoFileIsLeft(long seed) throws IOException {
        Random random = new Random(seed);
        List<UUID> workloads = new ArrayList<>();
        for (int i = 0; i < 5_000; i++) {
            // Some share their first half, and some belong in the last slot, whose neighbour is the first.
            long high = i % 100 == 0 ? -1 : i % 100 == 1 ? 0 : random.nextLong();
            workloads.add(new UUID(high, i == 1 ? 0 : random.nextLong()));
        }
        long[] right = new long[workloads.size()];
        List<Path> files = new ArrayList<>();

        try (LineCounts counts = new LineCounts(7, () -> {
            files.add(folder.resolve("counts-" + files.size()));
            return files.get(files.size() - 1);
        })) {
            for (int call = 1; call < 20_000; call++) {
                int which = random.nextInt(Math.min(call, right.length));
                assertThat(counts.next(workloads.get(which))).isEqualTo(right[which]++);
            }
        }

        assertThat(files).hasSize(6);
        assertThat(folder).isEmptyDirectory();
    }
}
