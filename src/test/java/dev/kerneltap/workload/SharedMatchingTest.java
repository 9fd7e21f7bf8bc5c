package dev.kerneltap.workload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.cli.ToolRun;
import dev.kerneltap.testing.SharedCases;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SharedMatchingTest {
    /** The figure is how many calls sanitize_fi_log.py, which has no table, gets right. LoggedCasesTest has more cases. */
    @ParameterizedTest
    @CsvSource({"awkward, 95", "curated, 44", "deepseek, 63422"})
    void withNoSignatureTableNoFewerCallsAreRightThanByTheScript(String name, int script, @TempDir Path out)
            throws IOException {
        Path folder = SharedCases.path("flashinfer/cases/" + name);
        ToolRun run = ToolRun.of(
                "convert",
                "--no-builtin-signatures",
                "--log-file",
                folder.resolve("api.log.gz"),
                "--trace-dir",
                folder.resolve("definitions"),
                "--output-dir",
                out);
        assertThat(run.status()).as(run::err).isZero();

        String score = SharedCases.print("flashinfer/score.py", folder, out, "--show", 0);
        assertThat(Integer.parseInt(score.replaceFirst("(?s).*?: (\\d+) of \\d+ right.*", "$1")))
                .isGreaterThanOrEqualTo(script);
    }
}
