package dev.kerneltap.workload;

import static dev.kerneltap.testing.Invocation.bf16;
import static dev.kerneltap.testing.Invocation.decode;
import static dev.kerneltap.testing.Invocation.decodePlan;
import static dev.kerneltap.testing.Invocation.int32;
import static dev.kerneltap.testing.Invocation.method;
import static dev.kerneltap.testing.Invocation.tensor;
import static dev.kerneltap.testing.Invocation.tuple;
import static dev.kerneltap.workload.Matching.match;
import static dev.kerneltap.workload.Matching.outcome;
import static dev.kerneltap.workload.Matching.show;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.call.Value;
import dev.kerneltap.testing.Invocation;
import dev.kerneltap.testing.Kernel;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StrictMatchTest {
    private static final String WRAPPER = "BatchDecodeWithPagedKVCacheWrapper";
    private static final String PLANNED = "STRICT decode_ps8 batch_size=3 num_pages=50 len_indptr=4 num_kv_indices=20"
            + " | q k_cache v_cache kv_indptr kv_indices";

    private final Kernel sampling =
            Kernel.of("sampling", "sampling.top_k_sampling_from_probs", "n v=9", "probs[n,v]:float32 top_k[n]:int32");

    @Test
    void constantsAndDtypesChooseTheDefinition() {
        Kernel wanted = Kernel.rmsnorm(8, "bfloat16");

        Outcome outcome =
                outcome(Invocation.rmsnorm(3, 8), Kernel.rmsnorm(16, "bfloat16"), Kernel.rmsnorm(8, "float16"), wanted);

        assertThat(show(outcome)).isEqualTo("STRICT rmsnorm_h8 batch=3 | hidden_states weight");
        assertThat(outcome.definitionKey()).isEqualTo(wanted.definition().key());
    }

    @Test
    void aNameThatOnlyEndsAlikeIsAnotherApi() {
        assertThat(match(Invocation.of("gemma_rmsnorm", bf16(3, 8), bf16(8)), Kernel.rmsnorm(8, "bfloat16")))
                .isEqualTo("RAW gemma_rmsnorm | arg_0 arg_1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"flashinfer.moved._core." + WRAPPER + ".run", "flashinfer." + WRAPPER, WRAPPER + ".run"})
    void aTagMayNameAnotherModuleOrTheClassAlone(String api) {
        Kernel kernel = Kernel.pagedDecode(8).with("tags", List.of("fi_api:" + api));

        assertThat(match(decode(3).after(decodePlan(3, 20)), kernel)).isEqualTo(PLANNED);
    }

    @Test
    void theGraphWrapperRunsItsBaseClassesKernel() {
        Invocation run = method("CUDAGraph" + WRAPPER, "run", bf16(3, 4, 16), bf16(50, 2, 8, 2, 16));

        assertThat(match(run.after(decodePlan(3, 20)), Kernel.pagedDecode(8))).isEqualTo(PLANNED);
    }

    @Test
    void aBareMethodBelongsToTheClassOfItsFirstArgument() {
        Kernel first = Kernel.of("first", "First.run", "n", "x[n]");
        Kernel second = Kernel.of("second", "Second.run", "n", "x[n]");

        assertThat(match(method("Second", "run", bf16(3)), first, second)).isEqualTo("STRICT second n=3 | x");
        assertThat(match(method("Third", "run", bf16(3)), first, second)).startsWith("RAW run");
    }

    @Test
    void aPlanGivesItsScalarsByKeywordOrByPosition() {
        Invocation positional = decodePlan(3, 20).and("NONE", -1, null, "float16", null, null, null, 0.5);

        assertThat(match(decode(3).after(decodePlan(3, 20).with("sm_scale", 0.5)), Kernel.pagedDecode(8)))
                .isEqualTo(match(decode(3).after(positional), Kernel.pagedDecode(8)))
                .isEqualTo(PLANNED + " sm_scale=0.5");
    }

    @Test
    void aStalePlanGivesNothing() {
        Outcome outcome = outcome(decode(3).after(decodePlan(7, 20).with("sm_scale", 0.5)), Kernel.pagedDecode(8));

        assertThat(show(outcome)).isEqualTo("STRICT decode_ps8 batch_size=3 num_pages=50 | q k_cache v_cache");
        assertThat(outcome.reasons()).extracting(Reason::kind).containsExactly(Reason.Kind.STALE_PLAN);
    }

    @Test
    void constraintsTellDecodeFromPrefill() {
        String api = "mla.BatchMLAPagedAttentionWrapper";
        Kernel decode = Kernel.of("b_decode", api, "n len", "q_nope[n] kv_indptr[len]:int32")
                .constraints("len == n + 1");
        Kernel prefill = Kernel.of("a_prefill", api, "n len", "q_nope[n] qo_indptr[len]:int32 kv_indptr[len]:int32");
        Invocation plan = method("BatchMLAPagedAttentionWrapper", "plan", int32(4), int32(4));

        assertThat(match(method("BatchMLAPagedAttentionWrapper", "run", bf16(3)).after(plan), decode, prefill))
                .startsWith("STRICT b_decode");
        assertThat(match(
                        method("BatchMLAPagedAttentionWrapper", "run", bf16(30)).after(plan), decode, prefill))
                .startsWith("STRICT a_prefill");
    }

    @Test
    void aBrokenConstraintDoesNotRejectTheOnlyFit() {
        assertThat(match(Invocation.rmsnorm(3, 8), Kernel.rmsnorm(8, "bfloat16").constraints("batch > 100")))
                .startsWith("STRICT");
    }

    @Test
    void aConstantAxisOfSizeOneMayBeAbsent() {
        Invocation run = method(WRAPPER, "run", bf16(3, 4, 16), tuple(bf16(50, 2, 16), bf16(50, 2, 16)));

        assertThat(match(run, Kernel.pagedDecode(8), Kernel.pagedDecode(1)))
                .startsWith("STRICT decode_ps1 batch_size=3 num_pages=50");
    }

    @Test
    void aNumberBindsWhereTheDefinitionHasATensor() {
        assertThat(match(Invocation.of("top_k_sampling_from_probs", tensor("float32", 3, 9), 40), sampling))
                .isEqualTo("STRICT sampling n=3 | probs top_k=40");
    }

    @Test
    void scalarsThatAreNotNumbersAreLeftOutAndDefaultsComeOnRequest() {
        Kernel kernel = Kernel.of("k", "f", "n", "x[n] dtype:int32 mode:string none:int32 flag:bool eps:float32");
        Invocation call = Invocation.of("f", bf16(3))
                .with("dtype", new Value.Opaque("torch.float16"))
                .with("mode", "fast")
                .with("none", null)
                .with("flag", true)
                .byDefault("eps", 0.5);

        assertThat(match(call, kernel)).isEqualTo("STRICT k n=3 | x flag=true");
        assertThat(show(outcome(new MatchSettings(false, true, SignatureTable.builtIn()), call, kernel)))
                .isEqualTo("STRICT k n=3 | x flag=true eps=0.5");
    }

    @Test
    void aScalarNamedLikeAnAxisMustEqualIt() {
        Kernel two = Kernel.of("two", "f", "n top_k=2", "x[n] top_k:int32");
        Kernel four = Kernel.of("four", "f", "n top_k=4", "x[n] top_k:int32");

        assertThat(match(Invocation.of("f", bf16(3)).with("top_k", 2), two, four))
                .startsWith("STRICT two");
    }

    @Test
    void theRoutingMethodChoosesAmongMoeVariants() {
        String api = "fused_moe.trtllm_fp8_block_scale_moe";
        Kernel plain = Kernel.of("moe_fp8_block_scale_renormalize_routing_e8", api, "n", "routing_logits[n]");
        Kernel naive = Kernel.of("moe_fp8_block_scale_renormalize_naive_routing_e8", api, "n", "routing_logits[n]");

        assertThat(match(moe(1), plain, naive)).contains("renormalize_routing");
        assertThat(match(moe(new Value.EnumMember("RoutingMethodType.RenormalizeNaive", "4")), plain, naive))
                .contains("naive_routing");
        assertThat(outcome(moe(2), plain).reasons())
                .extracting(Reason::kind)
                .containsExactly(Reason.Kind.ROUTING_METHOD);
        assertThat(match(moe(2), plain)).startsWith("RAW");
    }

    @Test
    void anUnknownApiBindsByShapeAndThenByPosition() {
        Kernel byShape = Kernel.of("k", "f", "m n d=8", "a[m,d] ids[n]:int32");
        Kernel byPosition = Kernel.of("k", "f", "m n d=8", "a[m,d] b[n,d] alpha:float32");

        assertThat(match(Invocation.of("f", int32(5), tensor("uint8", 99), bf16(3, 8)), byShape))
                .isEqualTo("STRICT k m=3 n=5 | a ids");
        assertThat(match(Invocation.of("f", bf16(3, 8), bf16(5, 8), 0.5).with("added_later", 1), byPosition))
                .isEqualTo("STRICT k m=3 n=5 | a b alpha=0.5");
    }

    @Test
    void positionsFromAnotherVersionAreSetAside() {
        Invocation inserted = Invocation.of("rmsnorm", bf16(3, 8), int32(3), bf16(8));
        Invocation shifted = Invocation.of("top_k_sampling_from_probs", tensor("float32", 3, 9), 7)
                .with("top_k", 40);

        assertThat(match(inserted, Kernel.rmsnorm(8, "bfloat16"))).startsWith("STRICT rmsnorm_h8 batch=3");
        assertThat(match(shifted, sampling)).isEqualTo("STRICT sampling n=3 | probs top_k=40");
    }

    @Test
    void aCacheGoesToTheVariantForItsForm() {
        String api = "decode." + WRAPPER + ".run";
        Kernel pair = Kernel.of("a_pair", api, "n p two=2 d=4", "q[n] k_cache[p,d,d] v_cache[p,d,d]");
        Kernel combined = Kernel.of("b_combined", api, "n p two=2 d=4", "q[n] paged_kv_cache[p,two,d,d]");

        assertThat(match(method(WRAPPER, "run", bf16(3), bf16(9, 2, 4, 4)), pair, combined))
                .contains("b_combined");
        assertThat(match(method(WRAPPER, "run", bf16(3), tuple(bf16(9, 4, 4), bf16(9, 4, 4))), pair, combined))
                .contains("a_pair");
    }

    @Test
    void theOutputsDtypeChoosesAmongVariantsWithTheSameInputs() {
        Kernel half = Kernel.of("a_half", "f", "n", "x[n]").outputs("y[n]:float16");
        Kernel same = Kernel.of("b_same", "f", "n", "x[n]").outputs("y[n]");

        assertThat(match(Invocation.of("f", bf16(3)), half, same)).contains("b_same");
        assertThat(match(Invocation.of("f", bf16(3)).with("out_dtype", new Value.Opaque("torch.float16")), half, same))
                .contains("a_half");
        assertThat(match(Invocation.of("f", bf16(3)).with("out", tensor("float16", 3)), half, same))
                .contains("a_half");
    }

    @Test
    void equalCandidatesAreTriedInAFixedOrder() {
        Kernel a = Kernel.of("a", "f", "n", "x[n]");
        Kernel b = Kernel.of("b", "f", "n", "x[n]");

        assertThat(match(Invocation.of("f", bf16(3)), b, a))
                .isEqualTo(match(Invocation.of("f", bf16(3)), a, b))
                .startsWith("STRICT a");
    }

    private static Invocation moe(Object routingMethod) {
        return Invocation.of("trtllm_fp8_block_scale_moe", bf16(3)).with("routing_method_type", routingMethod);
    }
}
