package dev.kerneltap.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.testing.Logs;
import org.junit.jupiter.api.Test;

/** Work that would only be done again waits while there is more input, but never for long. */
class PaceTest {
    private static final byte[] CALL =
            Logs.rmsnorm("2026-05-02 21:13:00", 8, 64, "bfloat16").getBytes(UTF_8);

    private final CaptureRig rig = new CaptureRig();
    private long sent;

    /** Sends a call before each tick. */
    private void keepBusy(long millis) {
        for (long left = millis; left > 0; left -= 50) {
            rig.sendChunk("a", sent++ * CALL.length, CALL, false);
            rig.pass(50);
        }
    }

    @Test
    void aTaskAsksForACommitOnlyWhenNoOtherHasInput() {
        rig.settle();
        rig.takeCommitRequests();
        rig.sendChunk("b", 0, CALL, true);
        keepBusy(3_000);
        assertThat(rig.takeCommitRequests()).isFalse();

        rig.pass(100);
        rig.pass(100);
        assertThat(rig.takeCommitRequests()).isTrue();
    }

    @Test
    void theProfileFollowsLiveLogsWithinSeconds() {
        keepBusy(7_000);

        assertThat(rig.profileSoFar().kernels()).hasSize(1);
    }

    @Test
    void duringABacklogTheProfileWaitsButIsNotStarved() {
        rig.fallBehind(60_000);
        keepBusy(20_000);
        assertThat(rig.profileSoFar().kernels()).isEmpty();

        keepBusy(20_000);
        assertThat(rig.profileSoFar().kernels()).hasSize(1);
    }
}
