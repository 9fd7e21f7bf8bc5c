package dev.kerneltap.export;

import static dev.kerneltap.testing.Kerneltap.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.kerneltap.cli.ToolRun;
import dev.kerneltap.testing.Kerneltap;
import dev.kerneltap.testing.LoggedCase;
import dev.kerneltap.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LiveCaptureIT {
    @TempDir
    Path scratch;

    @Test
    void filesAndALiveCaptureGiveTheSameReportAndTheSameDataset() throws IOException {
        String call = Logs.rmsnorm("2026-05-02 21:13:00", 3, 7168, "bfloat16");
        Path damaged = Files.writeString(scratch.resolve("damaged.log"), call.replace("(3, ", "(x, ") + call);
        List<Object> files = new ArrayList<>(List.of("--log-file", damaged));
        for (String name : List.of("wrappers", "faulty-templates", "page-size-one", "every-api")) {
            LoggedCase logged = LoggedCase.of(name, scratch);
            files.addAll(List.of("--log-file", logged.log(), "--trace-dir", logged.definitions()));
        }
        int port = Kerneltap.freePort();
        List<Object> live = List.of("--bootstrap-server", "127.0.0.1:" + port);
        String report = run("report", files, "--json", "--html", scratch.resolve("files.html"))
                .out();
        run("export", files, "--output-dir", scratch.resolve("files"));

        try (Kerneltap up = Kerneltap.start(scratch, "up", files, "--port", port)) {
            up.awaitErr("Ctrl-C stops.");
            await().atMost(PATIENCE)
                    .pollInterval(Duration.ofMillis(500))
                    .untilAsserted(() ->
                            assertThat(run("report", live, "--json").out()).isEqualTo(report));

            assertThat(run("report", live, "--html", scratch.resolve("live.html"))
                            .out())
                    .isEqualTo(run("report", files).out())
                    .contains("rejected: bad_tensor");
            assertThat(run("report", live, "--strict").out())
                    .isEqualTo(run("report", files, "--strict").out());
            assertThat(run("export", live, "--output-dir", scratch.resolve("live"))
                            .status())
                    .isZero();
        }

        assertThat(scratch.resolve("live.html")).hasSameBinaryContentAs(scratch.resolve("files.html"));
        assertThat(LoggedCase.files(scratch.resolve("live")))
                .hasSizeGreaterThan(300)
                .isEqualTo(LoggedCase.files(scratch.resolve("files")));
    }

    private static ToolRun run(String command, List<Object> source, Object... flags) {
        return ToolRun.of(Stream.of(List.of(command), source, List.of(flags))
                .flatMap(List::stream)
                .toArray());
    }
}
