package dev.kerneltap.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.cli.ToolRun;
import dev.kerneltap.testing.CallCounts;
import dev.kerneltap.testing.LoggedCase;
import dev.kerneltap.testing.SharedCases;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A log as each shipper puts it on the topic, four ranks at once, gives four times the counts of {@code convert}. */
class SharedFormsTest {
    /** Plain lines have no offsets to know a resend by. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "plain",
                "fluent-bit",
                "fluent-bit --resend",
                "vector",
                "vector --resend",
                "filebeat",
                "filebeat --resend",
                "otlp-json",
                "otlp-json --resend"
            })
    void everyShippersFormCountsAsTheFileDoes(String form, @TempDir Path out) throws IOException {
        Path wrappers = SharedCases.path("flashinfer/cases/wrappers");
        Path definitions = wrappers.resolve("definitions");
        ToolRun.of(
                "convert",
                "--log-file",
                wrappers.resolve("api.log.gz"),
                "--trace-dir",
                definitions,
                "--output-dir",
                out);
        CaptureRig rig = new CaptureRig();
        LoggedCase.files(definitions).forEach(rig::define);

        List<Object> arguments = new ArrayList<>(List.of(form.split(" ", -1)));
        arguments.add(1, wrappers);
        SharedCases.print("flashinfer/forms.py", arguments.toArray())
                .lines()
                .map(record -> record.split("\t", 2))
                .forEach(record -> rig.send(record[0], record[1]));
        rig.finish();

        assertThat(CallCounts.of(rig.counted()).counts())
                .isNotEmpty()
                .isEqualTo(CallCounts.inFolder(out).times(4).counts());
        assertThat(rig.warnings).isEmpty();
    }
}
