package dev.kerneltap.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.kerneltap.avro.CallEvent;
import dev.kerneltap.event.CountedWorkload;
import dev.kerneltap.event.EventTopic;
import dev.kerneltap.event.LedgerRecord;
import dev.kerneltap.testing.Logs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The ledger past its cap, and past its retention. */
class LedgerBoundsTest {
    private static final long DAY = Duration.ofDays(1).toMillis();

    private CaptureRig rig = new CaptureRig(4);

    private static String block(String api, long batch, long hidden) {
        return Logs.rmsnorm("2026-05-02 21:13:00", batch, hidden, "bfloat16").replace("Call: rmsnorm", "Call: " + api);
    }

    private void send(String log, String text) {
        rig.send(log.getBytes(UTF_8), text.getBytes(UTF_8), new RecordHeaders());
    }

    private void call(long... batches) {
        for (long batch : batches) {
            send("a", block("rmsnorm", batch, 64));
        }
    }

    private void defineNorm() {
        rig.define("norm", Logs.definition("norm", 64, "bfloat16"));
    }

    /** The calls by batch size on {@code workloads.unique}. */
    private Map<Long, Long> batches() {
        rig.settle();
        Map<Long, Long> calls = new TreeMap<>();
        for (CountedWorkload counted : rig.counted()) {
            calls.merge(counted.workload().axes().get(0).size(), counted.count(), Long::sum);
        }
        return calls;
    }

    @Test
    void pastTheCapCallsWithinAPercentShareTheRowOfTheFirst() {
        defineNorm();
        for (long batch :
                new long[] {5_000, 5_001, 5_002, 5_003, 70_000, 70_001, 70_002, 70_000, 5_001, 71_000, 98, 99}) {
            call(batch);
            rig.restart();
        }

        assertThat(batches())
                .containsOnly(
                        entry(5_000L, 1L),
                        entry(5_001L, 2L),
                        entry(5_002L, 1L),
                        entry(5_003L, 1L),
                        entry(70_000L, 4L),
                        entry(71_000L, 1L),
                        entry(98L, 1L),
                        entry(99L, 1L));
        assertThat(rig.roundedOnUnique()).containsExactly(2L);
        assertThat(rig.totals().rounded()).isEqualTo(2);
        assertThat(rig.totals().capped()).isZero();
        assertThat(rig.events(EventTopic.MATCHED, CallEvent.class))
                .extracting(
                        event -> event.getMatch().getWorkload().getAxes().get(0).getSize())
                .contains(70_001L, 70_002L);
        assertThat(rig.warnings).isEmpty();
    }

    @Test
    void whenEveryPlaceIsTakenACallStillCountsForItsDefinition() {
        defineNorm();
        for (int bit = 0; bit < 40; bit++) {
            call(1L << bit);
        }
        rig.define("wide", Logs.definition("wide", 4096, "bfloat16"));
        send("a", block("rmsnorm", 3, 4096));
        rig.settle();

        assertThat(rig.rows()).hasSize(6 * 4 + 2);
        assertThat(rig.callsByFile()).containsOnly(entry("norm", 40L), entry("wide", 1L));
        assertThat(rig.warnings).singleElement().asString().contains("rmsnorm", "more than 1%", "--ledger-cap");
    }

    @Test
    void constantsThatAreWithinAPercentKeepTheirDefinitionsApart() {
        call(1, 2, 3, 4);
        send("a", block("rmsnorm", 8, 151_936));
        rig.define("older", Logs.definition("older", 151_936, "bfloat16"));
        send("a", block("rmsnorm", 8, 151_937));
        rig.define("newer", Logs.definition("newer", 151_937, "bfloat16"));
        send("a", block("rmsnorm", 8, 151_937) + block("rmsnorm", 8, 151_936));
        rig.settle();

        assertThat(rig.callsByFile()).containsOnly(entry("rmsnorm", 4L), entry("older", 2L), entry("newer", 2L));
        assertThat(rig.totals().rounded()).isZero();
    }

    @Test
    void aFrequentShapeLeavesItsSharedRowWithItsCalls() {
        defineNorm();
        call(1, 2, 3, 4, 70_000, 70_001);
        for (int i = 0; i < 20; i++) {
            call(70_002);
            rig.settle();
        }

        assertThat(batches()).contains(entry(70_000L, 2L), entry(70_002L, 20L));
        assertThat(rig.roundedOnUnique()).containsExactly(1L);
    }

    @Test
    void shapesThatOnlyRepeatForEachLayerDoNotTakeAllThePlacesOfFrequentOnes() {
        rig = new CaptureRig(32);
        defineNorm();
        for (long step = 0; step < 100; step++) {
            for (int layer = 0; layer < 24; layer++) {
                call(7_000_000 + step);
            }
        }
        for (int i = 0; i < 100; i++) {
            call(7_000_500);
        }

        assertThat(batches()).containsEntry(7_000_500L, 100L).hasSizeLessThan(32 + 8);
    }

    @Test
    void plansTakeNoPlacesFromKernelsAndAreRoundedMore() {
        rig = new CaptureRig(400);
        for (int wrapper = 0; wrapper < 26; wrapper++) {
            StringBuilder plans = new StringBuilder();
            for (long size = 10_000; size < 10_500; size++) {
                plans.append(block("Wrapper" + wrapper + ".plan", size, 64));
            }
            send("a", plans.toString());
        }
        call(70_000, 70_001);
        rig.settle();

        assertThat(rig.rows().stream().filter(row -> row.call().api().equals("rmsnorm")))
                .hasSize(2);
        assertThat(rig.rows()).hasSizeLessThanOrEqualTo(10_000 + 26 * 2 + 2);
        assertThat(rig.warnings).isEmpty();
    }

    @Test
    void onlyRawCallsOfEverMoreApisAreTurnedAway() {
        defineNorm();
        StringBuilder calls = new StringBuilder();
        for (int api = 0; api < 70_010; api++) {
            calls.append(block("f" + api, 1, 1));
        }
        send("a", calls.toString());
        call(8);
        rig.settle();

        assertThat(rig.totals().capped()).isEqualTo(10);
        assertThat(rig.callsByFile()).hasSize(70_001).containsEntry("norm", 1L);
        assertThat(rig.warnings).anyMatch(warning -> warning.contains("more APIs than the ledger keeps"));
    }

    @Test
    void aRowThatIsNotSeenForTheRetentionLeavesAndItsWorkloadContinuesWhenItReturns() {
        defineNorm();
        call(8, 8, 9);
        rig.pass(20 * DAY);
        call(9);
        rig.pass(11 * DAY);

        assertThat(batches()).containsOnly(entry(8L, 2L), entry(9L, 2L));
        assertThat(rig.rows()).extracting(LedgerRecord.SignatureRow::count).containsExactly(2L);
        assertThat(rig.totals().expired()).isEqualTo(2);

        call(8);
        assertThat(batches()).containsOnly(entry(8L, 3L), entry(9L, 2L));
    }

    @Test
    void expiryGivesBackThePlacesOfExactRows() {
        defineNorm();
        call(1, 2, 3, 4, 70_000, 70_001);
        rig.pass(31 * DAY);
        rig.settle();
        call(80_000, 80_001);

        assertThat(batches()).contains(entry(80_000L, 1L), entry(80_001L, 1L));
        assertThat(rig.totals().rounded()).isZero();
    }

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("kerneltap.seeds", 24));
    }

    /** Two definitions, which come and go, take every call; some calls stop half way and are taken back. */
    @ParameterizedTest
    @MethodSource("seeds")
    void everyCallCountsOnceForItsDefinitionUnderAShapeThatRan(long seed) {
        Random random = new Random(seed);
        int cap = 1 + random.nextInt(12);
        rig = CaptureRig.cramped(cap, random);
        boolean expires = seed % 3 == 0;
        String[] names = {"narrow", "wide"};
        long[] hidden = {64, 4096};
        Map<String, Long> expected = new HashMap<>();
        List<List<Object>> ran = new ArrayList<>();
        for (int model = 0; model < 2; model++) {
            rig.define(names[model], Logs.definition(names[model], hidden[model], "bfloat16"));
        }
        for (int round = 0; round < 120; round++) {
            int model = random.nextInt(2);
            long batch = (long) Math.pow(10, 3 + random.nextInt(1 + round / 30)) + random.nextInt(1 + 5 * round);
            String log = "log" + random.nextInt(2);
            String block = block("rmsnorm", batch, hidden[model]);
            for (int layers = 1 + random.nextInt(random.nextInt(4) == 0 ? 20 : 2); layers > 0; layers--) {
                int cut = random.nextInt(10) == 0 ? block.indexOf("Output value:") : 0;
                if (cut > 0) {
                    send(log, block.substring(0, cut));
                    rig.finish();
                }
                if (random.nextInt(30) == 0) {
                    rig.restart();
                }
                send(log, block.substring(cut));
                expected.merge(names[model], 1L, Long::sum);
                ran.add(List.of(names[model], batch));
            }
            if (expires && random.nextInt(10) == 0) {
                rig.pass(random.nextInt(20) * DAY);
            } else if (!expires && random.nextInt(10) == 0) {
                rig.define(names[model], null);
                rig.pass(random.nextInt(2) * 1_000L);
                rig.define(names[model], Logs.definition(names[model], hidden[model], "bfloat16"));
            }
        }
        rig.finish();

        assertThat(rig.callsByFile()).isEqualTo(expected);
        assertThat(rig.counted())
                .allMatch(counted -> ran.contains(List.of(
                        counted.workload().name(),
                        counted.workload().axes().get(0).size())));
        assertThat(rig.rows().stream()
                                .mapToLong(LedgerRecord.SignatureRow::count)
                                .sum()
                        + rig.totals().expired())
                .isEqualTo(ran.size());
        assertThat(rig.rows()).hasSizeLessThanOrEqualTo(2 * (7 * cap + 3));
        if (!expires) {
            assertThat(rig.roundedOnUnique().stream().mapToLong(Long::longValue).sum())
                    .isEqualTo(rig.totals().rounded())
                    .isPositive();
        }
    }
}
