package dev.kerneltap.report;

import static dev.kerneltap.testing.Invocation.capture;
import static dev.kerneltap.testing.Invocation.decode;
import static dev.kerneltap.testing.Invocation.decodePlan;
import static dev.kerneltap.testing.Invocation.rmsnorm;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.call.Totals;
import dev.kerneltap.report.AxisSpread.Bucket;
import dev.kerneltap.testing.Invocation;
import dev.kerneltap.testing.Kernel;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportTest {
    private final List<Kernel> kernels = List.of(Kernel.rmsnorm(8, "bfloat16"), Kernel.pagedDecode(8));

    @Test
    void weighsShapesAndAxesByCalls() {
        Report report = Report.of(capture(
                kernels, rmsnorm(1, 8), rmsnorm(2, 8).times(2), rmsnorm(90, 8).times(7)));

        Usage usage = report.definitions().get(0);
        assertThat(usage.calls()).isEqualTo(10);
        assertThat(usage.workloads()).isEqualTo(3);
        assertThat(usage.shapes()).extracting(Usage.Shape::text).containsExactly("batch=90", "batch=2", "batch=1");
        assertThat(usage.axes())
                .containsExactly(new AxisSpread(
                        "batch", 1, 90, 90, List.of(new Bucket(1, 1, 1), new Bucket(2, 2, 2), new Bucket(90, 90, 7))));
        assertThat(report.unused()).containsExactly("decode_ps8");
    }

    @ParameterizedTest
    @CsvSource({"0, 1", "1, 1000", "500, 3", "9223372036854775708, 1"})
    void aHistogramCoversItsRangeWithNoGapAndLosesNoCall(long first, long step) {
        TreeMap<Long, Long> calls = new TreeMap<>();
        for (long i = 0; i < 100; i++) {
            calls.put(first + i * step, 2L);
        }

        List<Bucket> buckets = AxisSpread.of("n", calls).histogram();

        assertThat(buckets.get(0).from()).isEqualTo(first);
        assertThat(buckets.get(buckets.size() - 1).to()).isEqualTo(calls.lastKey());
        for (int i = 1; i < buckets.size(); i++) {
            assertThat(buckets.get(i).from()).isEqualTo(buckets.get(i - 1).to() + 1);
        }
        assertThat(buckets.stream().mapToLong(Bucket::calls).sum()).isEqualTo(200);
    }

    @Test
    void doesNotDependOnHowCallsAreSpreadOverRows() {
        Capture whole = capture(kernels, rmsnorm(1, 8).times(2), rmsnorm(2, 8).times(2), rmsnorm(1, 9), rmsnorm(1, 7));
        Capture spread = capture(
                kernels,
                rmsnorm(1, 7),
                rmsnorm(2, 8),
                rmsnorm(1, 9),
                rmsnorm(1, 8).times(2),
                rmsnorm(2, 8));

        assertThat(JsonReport.of(Report.of(spread))).isEqualTo(JsonReport.of(Report.of(whole)));
    }

    @Test
    void aCallOfAnotherSizeHasOneCauseAndAFaultyTemplateHasItsOwn() {
        Invocation halfFitting = Invocation.of("rmsnorm", Invocation.bf16(1, 8), Invocation.bf16(9));

        assertThat(Report.of(capture(kernels, rmsnorm(1, 9))).problems().get(0).causes())
                .extracting(cause -> cause.explanation().cause())
                .containsExactly(
                        "no definition for this size: hidden_states has hidden 9 in the log and 8 in the definition");
        assertThat(TextReport.of(Report.of(capture(kernels, halfFitting)))).contains("cause: weight has hidden 9");
    }

    @Test
    void flagsOneNameWithSeveralDtypes() {
        Report report =
                Report.of(capture(List.of(Kernel.rmsnorm(8, "bfloat16"), Kernel.rmsnorm(8, "float16")), rmsnorm(1, 8)));

        assertThat(report.flags()).extracting(Flag::kind).containsExactly(Flag.Kind.SEVERAL_DTYPES);
        assertThat(TextReport.of(report)).contains("weight is bfloat16 or float16");
    }

    @Test
    void showsStalePlansAndCappedCalls() {
        Capture read = capture(kernels, decode(3).after(decodePlan(7, 20)), decodePlan(7, 20));
        Capture capped = new Capture(read.rows(), new Totals(0, 0, 5, Map.of()), read.catalog(), read.matcher());

        assertThat(TextReport.of(Report.of(capped)))
                .startsWith("7 calls: 1 matched, 1 raw (1 only set up a wrapper), 5 capped")
                .contains("BatchDecodeWithPagedKVCacheWrapper.run (stale plan)", "len_indptr=8, batch_size=3")
                .doesNotContain("Wrapper.plan");
    }

    @Test
    void saysThatSizesAreEstimatesAndThatCallsHaveExpired() {
        Capture read = capture(kernels, decode(3).after(decodePlan(3, 20)));
        Totals totals = new Totals(0, 0, 0, Map.of(), 1, 9);

        assertThat(TextReport.of(Report.of(new Capture(read.rows(), totals, read.catalog(), read.matcher()))))
                .contains("the sizes of 1 are estimated", "expired", "--retention-days");
    }

    @Test
    void textFromALogStaysText() {
        Report report = Report.of(capture(
                List.of(Kernel.of("\"><img src=x>", "f", "<b>", "x[<b>]")),
                Invocation.of("f", Invocation.bf16(3)),
                Invocation.of("<script>{}\u001b[2J")));

        assertThat(HtmlReport.of(report))
                .contains("&quot;&gt;&lt;img src=x&gt;", "&lt;script&gt;{}\\x1b[2J", "&lt;b&gt;")
                .doesNotContain("<img", "<b>")
                .containsOnlyOnce("<script>");
        assertThat(TextReport.of(report) + JsonReport.of(report)).doesNotContain("\u001b");
    }

    @Test
    void thePageNeedsNoOtherFile() {
        assertThat(HtmlReport.of(Report.of(capture(kernels, rmsnorm(1, 8)))))
                .contains("default-src &#39;none&#39;", "<figcaption>batch</figcaption>")
                .doesNotContain("src=", "href=", "url(", "@import");
    }
}
