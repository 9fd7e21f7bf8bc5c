package dev.kerneltap.streams;

import static dev.kerneltap.engine.ServerLines.iteration;
import static dev.kerneltap.engine.ServerLines.metrics;
import static dev.kerneltap.engine.ServerLines.prefill;
import static dev.kerneltap.engine.ServerLines.throughput;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.kerneltap.avro.SchedulerStep;
import dev.kerneltap.avro.SpecDecodeWindow;
import dev.kerneltap.event.EventTopic;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code steps} and {@code spec-decode} get right of a collected log, the topics do too. */
class EngineEventsTest {
    private static final String CLOCK = "03-14 10:00:00";

    private final CaptureRig rig = new CaptureRig();

    private static String ofPod(String pod, String line) {
        ObjectNode record = JsonNodeFactory.instance.objectNode().put("log", line.strip());
        record.putObject("kubernetes").put("pod_name", pod);
        return record.toString();
    }

    private static String ofLogger(String process, String line) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("message", line.strip())
                .put("processName", process)
                .toString();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void stagesRanksAndPodsAreToldApartAcrossRestarts(boolean chunks) {
        long offset = 0;
        for (String line : List.of(
                prefill(" DP1 PP0").strip(),
                prefill(" DP1 PP1").strip(),
                "job (DP4) " + prefill(" TP0").strip(),
                prefill(" DP2").strip() + prefill(" DP3").strip(),
                ofLogger("EngineCore_DP5", iteration(1)),
                ofPod("a", throughput(CLOCK, "Engine 001")),
                ofPod("b", throughput(CLOCK, "Engine 002")),
                ofPod("a", metrics(CLOCK, "1.0")),
                ofPod("b", metrics(CLOCK, "2.0")))) {
            if (chunks) {
                rig.sendChunk("log", offset, (line + "\n").getBytes(UTF_8), false);
                offset += line.length() + 1;
            } else {
                rig.send("log", line);
            }
            rig.commit();
            rig.restart();
        }
        rig.finish();

        assertThat(rig.events(EventTopic.STEPS, SchedulerStep.class))
                .map(SchedulerStep::getEngine)
                .containsExactly(1, 0, 2, 3, 5);
        assertThat(rig.events(EventTopic.SPEC_DECODE, SpecDecodeWindow.class))
                .map(SpecDecodeWindow::getEngine)
                .containsExactly(1, 2);
    }

    @Test
    void aLineThatIsCutInsideANumberWaitsForItsEnd() {
        String line = prefill("");
        int cut = line.indexOf("900") + 2;
        rig.sendChunk("log", 0, line.substring(0, cut).getBytes(UTF_8), true);
        rig.finish();
        assertThat(rig.events(EventTopic.STEPS, SchedulerStep.class)).isEmpty();

        rig.sendChunk("log", cut, line.substring(cut).getBytes(UTF_8), true);
        rig.finish();

        assertThat(rig.events(EventTopic.STEPS, SchedulerStep.class))
                .map(SchedulerStep::getPrefillTokens)
                .containsExactly(900L);
    }
}
