package dev.kerneltap.engine.sglang;

import dev.kerneltap.engine.Engine;
import dev.kerneltap.engine.EqualSteps;
import dev.kerneltap.engine.EqualSteps.Route;
import dev.kerneltap.engine.Lead;
import dev.kerneltap.engine.Message;
import dev.kerneltap.engine.ServerEvents;
import dev.kerneltap.engine.ServerSetup;
import dev.kerneltap.engine.Step;
import dev.kerneltap.engine.StepPhase;
import dev.kerneltap.engine.Sweep;
import dev.kerneltap.engine.Sweep.Serves;
import dev.kerneltap.engine.Wording;
import dev.kerneltap.state.StateReader;
import dev.kerneltap.state.StateWriter;
import dev.kerneltap.state.StoredFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the start-ups and the steps in one log of {@link Sglang}. */
final class SglangReader implements Engine.Reader {
    private static final String OLD_SIZES = "Capture cuda graph bs ";
    private static final int PASSES = 3;
    private static final int DEFAULT_INTERVAL = 40;
    private static final int MAX_SWEEPS = 16;

    private final Sglang engine;

    /** The tokens of a request in each speculative sweep, which the wording up to 0.5.13 does not print. */
    private int verifyTokens;

    private int draftTokens;
    private int extendTokens;

    /** The rank that announced a sweep first, and how many it has. In that wording their order names them. */
    private String printer = "";

    private int listsRead;

    /** A sweep that has begun without its sizes, which from 0.5.23 are on the line that ends it. */
    private @Nullable Sweep unsized;

    /** The size of the KV pool, or 0. */
    private long poolTokens;

    /** The first data-parallel group on this node, which takes the steps whose lines name none. */
    private int firstGroup;

    SglangReader(Sglang engine) {
        this.engine = engine;
    }

    @Override
    public boolean read(Message message, ServerEvents events) {
        String start = message.wording().start();
        if (message.wording().kind() == Wording.Kind.STEP) {
            return step(message, events);
        }
        if (!message.whole() && !start.equals(Sglang.READY)) {
            return false;
        }
        ServerSetup setup = events.starting();
        if (start.equals(Sglang.ARGUMENTS) && !message.setting("model_path").isEmpty()) {
            events.begin(setup(message));
        } else if (start.equals(Sglang.READY)) {
            poolTokens = Objects.requireNonNullElse(message.integer(Sglang.READY), 0L);
            if (setup != null && unsized != null) {
                setup.obstruct("its log does not give the sizes of its " + unsized.name() + " graphs in a known wording"
                        + ServerSetup.LOGGED_ONLY + "upgrade kerneltap, or " + ServerSetup.GRAPHS_OFF);
            }
            events.ready();
        } else if (start.equals(Sglang.CAPTURE)) {
            capture(message, setup, events);
        } else if (start.equals(Sglang.AUTOTUNE) && setup != null) {
            setup.tuned = true;
        }
        return true;
    }

    private ServerSetup setup(Message message) {
        ServerSetup setup = new ServerSetup(engine);
        setup.model = message.setting("model_path");
        setup.stepInterval = message.count("decode_log_interval", DEFAULT_INTERVAL);
        setup.pageSize = message.count("page_size", 1);
        setup.mixesDecodesIn = message.isOn("enable_mixed_chunk");
        if (message.isOn("disable_radix_cache")
                && !message.setting("disaggregation_mode").equals("decode")) {
            setup.traits.add(Sglang.EXACT_CONTEXT);
        }
        readRanks(message, setup);
        Sglang.BACKENDS.forEach((setting, role) -> {
            if (!List.of("", "auto").contains(message.setting(setting))) {
                setup.backends.put(role, message.setting(setting));
            }
        });
        String attention =
                setup.backends.getOrDefault("decode attention", setup.backends.getOrDefault("attention", ""));
        setup.logsAttention = attention.equals("flashinfer") || attention.startsWith("trtllm_m");

        verifyTokens = message.setting("speculative_algorithm").isEmpty()
                ? 0
                : message.count("speculative_num_draft_tokens", 1);
        draftTokens = message.count("speculative_eagle_topk", 1);
        extendTokens = message.count("speculative_num_steps", verifyTokens - 1) + 1;
        printer = "";
        listsRead = 0;
        unsized = null;
        poolTokens = 0;
        firstGroup = setup.groupOf(setup.firstRank);
        return setup;
    }

    /** Groups of data-parallel attention divide the tensor-parallel ranks of each stage, and replicas multiply them. */
    private static void readRanks(Message message, ServerSetup setup) {
        setup.tensorParallel = message.ranks("tp_size");
        setup.pipelineParallel = message.ranks("pp_size");
        boolean oldSpelling = message.isOn("enable_dp_attention");
        int attentionGroups = Math.max(message.ranks("attn_dp_size"), oldSpelling ? message.ranks("dp_size") : 1);
        int attentionRanks = Math.max(1, setup.tensorParallel / attentionGroups);
        setup.groups = attentionGroups * (oldSpelling ? 1 : message.ranks("dp_size"));
        setup.groupSize = attentionRanks * setup.pipelineParallel;
        setup.groupStride = attentionGroups > 1 ? attentionRanks : setup.groupSize;
        long ranksOfNode = Math.max(1, setup.ranks() / message.ranks("nnodes"));
        setup.firstRank = (int) Math.min(Integer.MAX_VALUE / 2, message.count("node_rank", 0) * ranksOfNode);

        boolean gathers = attentionGroups > 1
                || !List.of("", "none").contains(message.setting("moe_a2a_backend"))
                || !message.setting("moe_dense_tp_size").isEmpty();
        int contextRanks = message.ranks("attn_cp_size");
        setup.alignment = gathers ? Math.max(1, attentionRanks / contextRanks) : 1;
        if (message.isOn("enable_two_batch_overlap")) {
            setup.traits.add(Sglang.TWO_BATCHES);
            setup.alignment *= 2;
        }
        setup.alignment *= setup.alignment % contextRanks == 0 ? 1 : contextRanks;
    }

    private void capture(Message message, @Nullable ServerSetup setup, ServerEvents events) {
        boolean ends = message.form().group().toLowerCase(Locale.ROOT).endsWith("end");
        if (setup != null && ends) {
            endSweep(message, setup);
        } else if (setup != null) {
            beginSweep(message, setup, events.time());
        } else if (!ends) {
            events.capturing();
        }
    }

    private void beginSweep(Message message, ServerSetup setup, long time) {
        String text = message.text();
        if (text.startsWith(OLD_SIZES)) {
            oldList(message, setup, time);
        } else if (text.contains(" backend=")) {
            named(message, setup, time);
            // A rank that announces a sweep twice has two sets of graphs, and no line says which one a step took.
            long printers = message.lead().tags().isBlank() ? setup.ranks() : 1;
            if (isFromPrinter(message) && ++listsRead > printers * (setup.sweeps.size() + (unsized == null ? 0 : 1))) {
                setup.obstruct(ServerSetup.OTHER_GRAPHS);
            }
        } else if (text.startsWith("Capture draft cuda graph begin") && !setup.sweeps.isEmpty()) {
            // The draft model's sweeps have the target's sizes.
            add(decodeSweep("draft decode", setup.sweeps.get(0).sizes(), draftTokens, time), setup);
        } else if (text.startsWith("Capture draft extend cuda graph begin.") && !setup.sweeps.isEmpty()) {
            add(decodeSweep("draft extend", setup.sweeps.get(0).sizes(), extendTokens, time), setup);
        } else if (!text.startsWith("Capture cuda graph begin") && !text.startsWith("Capture piecewise ")) {
            // The first has its sizes on a line of its own. The steps of the second say that they are unexplained.
            setup.obstructByWording(message);
        }
    }

    private void named(Message message, ServerSetup setup, long time) {
        String name = nameOf(message);
        if (!name.matches("(target|draft) (prefill|decode|verify|extend)")) {
            setup.obstructByWording(message);
            return;
        }
        boolean whole = message.setting("backend").equals("full");
        Sweep sweep = name.endsWith("prefill")
                ? new Sweep(name, whole ? Serves.WHOLE_PREFILL : Serves.PREFILL, sizes(message), 1, PASSES, time)
                : new Sweep(
                        name,
                        whole ? Serves.DECODE : Serves.PIECEWISE_DECODE,
                        sizes(message),
                        message.count("num_tokens_per_req", message.count("num_tokens_per_bs", 1)),
                        PASSES,
                        time);
        if (!sweep.sizes().isEmpty()) {
            add(sweep, setup);
        } else if (unsized == null && !has(name, setup)) {
            unsized = sweep;
        }
    }

    private void endSweep(Message message, ServerSetup setup) {
        if (unsized != null
                && unsized.name().equals(nameOf(message))
                && !sizes(message).isEmpty()) {
            add(unsized.withSizes(sizes(message)), setup);
            unsized = null;
        }
    }

    private static String nameOf(Message message) {
        return message.text().substring(Sglang.CAPTURE.length()).replaceFirst("(?is) ?cuda graph .*", "");
    }

    private static List<Integer> sizes(Message message) {
        return message.sizes(nameOf(message).endsWith("prefill") ? "num_tokens" : "bs");
    }

    private boolean isFromPrinter(Message message) {
        String rank = message.lead().tags().strip();
        printer = listsRead == 0 ? rank : printer;
        return rank.equals(printer);
    }

    private void oldList(Message message, ServerSetup setup, long time) {
        setup.version = Sglang.OLD_VERSIONS;
        List<Integer> sizes = Message.parseSizes(message.text().substring(OLD_SIZES.length()));
        if (sizes.isEmpty()) {
            setup.obstructByWording(message);
        } else if (isFromPrinter(message) && verifyTokens > 0 && listsRead < 3) {
            String name =
                    List.of("target verify", "draft decode", "draft extend").get(listsRead);
            int tokens = List.of(verifyTokens, draftTokens, extendTokens).get(listsRead++);
            setup.sweeps.removeIf(sweep -> sweep.name().equals(name));
            add(decodeSweep(name, sizes, tokens, time), setup);
        } else if (listsRead == 0) {
            listsRead++;
            add(decodeSweep("target decode", sizes, 1, time), setup);
        }
    }

    private static Sweep decodeSweep(String name, List<Integer> sizes, int tokensEach, long time) {
        return new Sweep(name, Serves.DECODE, sizes, tokensEach, PASSES, time);
    }

    /** Every rank announces each sweep, so the first line for a name stands. */
    private static void add(Sweep sweep, ServerSetup setup) {
        if (setup.sweeps.size() < MAX_SWEEPS && !has(sweep.name(), setup)) {
            setup.sweeps.add(sweep);
        }
    }

    private static boolean has(String name, ServerSetup setup) {
        return setup.sweeps.stream().anyMatch(sweep -> sweep.name().equals(name));
    }

    private boolean step(Message message, ServerEvents events) {
        String text = message.text();
        Route route = text.contains(" graph: True")
                ? Route.GRAPH
                : text.contains(" graph: False") ? Route.EAGER : Route.UNSAID;
        Step step = engine.step(message);
        if (step == null || !step.isPlausible() || (route == Route.UNSAID && !message.whole())) {
            return false;
        }
        Lead lead = message.lead();
        ServerSetup setup = events.starting();
        if (setup != null && setup.pipelineParallel > 1 && lead.rank("PP") < 0) {
            setup.obstruct("each pipeline stage prints every step, and its lines do not name their stage"
                    + ServerSetup.LOGGED_ONLY + "have it log in SGLang's own format");
        }
        int named = lead.rank("DP");
        int group = named < 0 ? firstGroup : named;
        // The ranks that share a context print the same batch, as the stages of a pipeline do.
        int stage = Math.max(0, lead.rank("PP")) + Message.MAX_RANKS * Math.max(0, lead.rank("CP"));
        int requests = (int) step.totalRequests();
        if (text.startsWith(Sglang.PREFILL)) {
            long running = Objects.requireNonNullElse(message.integer("#running-req:"), 0L);
            events.prefill(
                    group,
                    stage,
                    requests,
                    (int) step.totalTokens(),
                    (int) Math.min(running, 1 << 20),
                    route == Route.GRAPH);
        } else {
            events.steps(group, stage, EqualSteps.of(StepPhase.DECODE, route, requests, 0, 1, context(message)));
        }
        return true;
    }

    /** The pool's tokens, less those that a decode node has reserved for requests that are not running yet. */
    private long context(Message message) {
        // A model with sliding-window layers prints the tokens of its full-attention layers under a name of their own.
        Long tokens = message.integer(message.text().contains("#full token:") ? "#full token:" : "#token:");
        Double reserved = message.decimal("pre-allocated usage:", ",");
        if (tokens == null || reserved == null || reserved == 0) {
            return Objects.requireNonNullElse(tokens, 0L);
        }
        Double usage = message.decimal("token usage:", ",");
        double pool = poolTokens > 0 || usage == null ? (double) poolTokens : (double) tokens / usage;
        return Math.round((double) tokens - reserved * pool);
    }

    @Override
    public void save(StateWriter out) {
        out.writeLong(verifyTokens).writeLong(draftTokens).writeLong(extendTokens);
        out.writeString(printer).writeLong(listsRead);
        out.writeLong(poolTokens).writeLong(firstGroup).writeBoolean(unsized != null);
        if (unsized != null) {
            unsized.save(out);
        }
    }

    @Override
    public void load(StateReader in) {
        verifyTokens = in.readInt();
        draftTokens = in.readInt();
        extendTokens = in.readInt();
        // 0.1.0 stored the bracket behind the ranks too.
        printer = in.readString().replace("]", "").strip();
        listsRead = in.readInt();
        if (in.version() >= StoredFormat.RELEASE_0_2) {
            poolTokens = in.readLong();
            firstGroup = in.readInt();
            unsized = in.readBoolean() ? Sweep.load(in) : null;
        }
    }
}
