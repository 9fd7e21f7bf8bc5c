package dev.kerneltap.call;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.testing.Logs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a log says of its processes: when each starts, on which device, and with which FlashInfer. */
class ProcessesTest {
    private static final String CALL = Blocks.call("f", Blocks.tensor("(1,)"));

    @Test
    void aDeviceIsToldOnceForEachStartAndBeforeItsCallEvenIfTheCallIsARepeat() {
        String banner = Logs.banner("1970-01-01 00:00:02");
        String onCpu = CALL.replace("cuda:0", "cpu");
        String log = banner + onCpu + onCpu + CALL + CALL + banner + CALL + banner + CALL.replace("cuda:0", "cuda:13");

        assertThat(Reading.of(log).processes)
                .containsExactly(
                        " started at 2000", " is on 0 after 2 calls",
                        " started at 2000", " is on 0 after 4 calls",
                        " started at 2000", " is on 13 after 5 calls");
    }

    @Test
    void eachProcessOfALogHasItsOwnDevice() {
        String log = CALL.replaceAll("(?m)^", "(pid=1) ")
                + CALL.replace("cuda:0", "cuda:1").replaceAll("(?m)^", "(pid=2) ");

        assertThat(Reading.of(log).processes)
                .containsExactly("pid=1 is on 0 after 0 calls", "pid=2 is on 1 after 1 calls");
    }

    @ParameterizedTest
    @CsvSource({"0.6.0,1", "0.6.9.post1,1", "0.6.10,0", "0.6.18rc1,0", "0.7.0,0", "0.0.0+unknown,0", "<unavailable>,0"})
    void aVersionFromBeforeTheTracerIsWarnedOf(String version, int warnings) {
        Reading reading = Reading.of(Blocks.RULE + "[2026-05-02 21:13:00] FlashInfer API Logging - System Information\n"
                + Blocks.RULE + "FlashInfer version: " + version + "\n");

        assertThat(reading.warnings).hasSize(warnings).allMatch(warning -> warning.contains("before 0.6.10"));
        assertThat(reading.otherLines).containsExactly("FlashInfer version: " + version);
    }
}
