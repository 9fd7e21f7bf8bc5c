package dev.kerneltap.ship;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.log.file.LogFiles;
import dev.kerneltap.testing.TracedServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TraceWatcherTest {
    @TempDir
    Path server;

    private final List<String> warnings = new ArrayList<>();
    private final List<Path> sent = new ArrayList<>();
    private Instant now = Instant.EPOCH;
    private TraceWatcher watcher;
    private Path file;
    private byte[] whole;

    @BeforeEach
    void writeATrace() throws Exception {
        watcher = new TraceWatcher(List.of(server.toString()), false, () -> now, warnings::add);
        file = server.resolve("samples/20260502-2100/rank0.json.gz");
        whole = Files.readAllBytes(
                TracedServer.decodes("2026-05-02T21:00:00", 8, 16).write(file));
    }

    private void look(int times) throws InterruptedException {
        for (int look = 0; look < times; look++) {
            watcher.look((trace, steps) -> {
                assertThat(new String(steps, UTF_8)).contains(TracedServer.GEMM).doesNotContain("secret");
                sent.add(trace.serverFolder());
            });
        }
    }

    @Test
    void looksAreRarerAmongThousandsOfLogs() {
        assertThat(TraceQueue.secondsBetweenLooks(255)).isEqualTo(2);
        assertThat(TraceQueue.secondsBetweenLooks(2_000)).isEqualTo(16);
        assertThat(TraceQueue.secondsBetweenLooks(100_000)).isEqualTo(30);
    }

    @Test
    void aTraceIsNeverALogWhileItIsWrittenAndIsSentOnceItIsWhole() throws Exception {
        LogFiles logs = new LogFiles((name, reason) -> {});
        for (int length = 5; length < whole.length; length += 40) {
            Files.write(file, Arrays.copyOf(whole, length));
            look(2);
            assertThat(logs.find(server.toString())).as("at %d bytes", length).isEmpty();
        }
        assertThat(sent).isEmpty();

        Files.write(file, whole);
        look(5);

        assertThat(sent).as("with no log yet").containsExactly(server);
        assertThat(warnings).isEmpty();
    }

    @Test
    void anUnexpectedFailureCostsOnlyItsTrace() throws Exception {
        Files.write(file.resolveSibling("rank1.json.gz"), whole);
        watcher = new TraceWatcher(List.of(server.toString()), true, () -> now, warnings::add, trace -> {
            if (trace.endsWith("rank0.json.gz")) {
                throw new ArithmeticException("secret");
            }
            return TracedServer.GEMM.getBytes(UTF_8);
        });
        look(2);

        assertThat(sent).hasSize(1);
        assertThat(warnings)
                .singleElement()
                .asString()
                .contains("rank0.json.gz", "ArithmeticException")
                .doesNotContain("secret");
    }

    @Test
    void aTraceThatStaysCutIsNamedOnce() throws Exception {
        Files.write(file, Arrays.copyOf(whole, whole.length - 9));
        look(3);
        now = now.plusMillis(TraceWatcher.GRACE_MS);
        look(3);

        assertThat(warnings).singleElement().asString().contains("rank0.json.gz is cut short");
    }
}
