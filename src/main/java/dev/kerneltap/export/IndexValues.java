package dev.kerneltap.export;

import dev.kerneltap.definition.Operand;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Values for the tensors that index others. The log has none, and flashinfer-bench's random integers, which can be
 * negative, make a kernel read out of bounds. These are in range and agree with each other and with the constraints.
 */
final class IndexValues {
    private static final String LENGTHS = "(actual_)?(seq|kv)_lens(_kv)?|kv_len_arr";
    private static final double GOLDEN_SECTION = 0.6180339887;

    private final Tensors tensors;
    private final Sequences sequences;

    IndexValues(Tensors tensors) {
        this.tensors = tensors;
        this.sequences = new Sequences(tensors);
    }

    /** The value of each item, in row-major order, or null if the tensor indexes nothing. */
    @Nullable
    IntToLongFunction of(Operand tensor) throws UnfitException {
        String name = tensor.name();
        if (tensor.shape().isEmpty() || !Dtypes.isInteger(tensor.dtype())) {
            return null;
        } else if (name.matches(Sequences.OFFSETS)) {
            long[] ends = sequences.segments(tensor);
            Arrays.parallelPrefix(ends, Long::sum);
            return i -> i == 0 ? 0 : ends[i - 1];
        } else if (name.endsWith("last_page_len")) {
            return all(known(tensor, tensors.pageSize()));
        } else if (name.matches(LENGTHS)) {
            long[] keys = sequences.keyTokens();
            return keys == null ? all(known(tensor, sequences.longest())) : i -> keys[i % keys.length];
        } else if (name.matches("batch_indices|positions") && tensors.find("batch_indices") != null) {
            return appended(tensor);
        } else if (name.matches("positions|pos_ids")) {
            long rows = tensors.rows("cos_sin_cache");
            return i -> rows > 0 ? i % rows : i;
        }
        long bound = bound(name);
        return bound < 0 ? null : scattered(known(tensor, bound));
    }

    /** How many things the tensor chooses from: 0 if that is not known, and -1 if it is no index. */
    private long bound(String name) {
        if (name.matches("(paged_)?(kv|page)_indices|" + Sequences.PAGE_TABLE)) {
            return tensors.pages();
        } else if (name.matches("sparse_indices|slot_mapping")) {
            return tensors.pages() * tensors.pageSize();
        } else if (name.matches(".*state.*_indices")) {
            return tensors.rows("(initial_|ssm_)?state");
        } else if (name.matches("topk_ids|token_selected_experts|tid2eid")) {
            long experts = Math.max(tensors.axis("num_experts"), tensors.scalar("num_experts"));
            return experts > 0 ? experts : tensors.axis("num_local_experts");
        } else if (name.matches("draft_token_ids|input_ids")) {
            return Math.max(tensors.axis("vocab_size"), tensors.axis("vocab"));
        } else if (name.equals("indices")) {
            return tensors.rows("probs|logits");
        }
        return name.matches(".*_(indices|idx|starts|to_batch)") ? 0 : -1;
    }

    /** The sequence or the position of each token that is appended to a paged cache: the last of each sequence. */
    private IntToLongFunction appended(Operand tensor) throws UnfitException {
        long[] keys = sequences.keyTokens();
        long[] values = new long[tensors.items(tensor)];
        if (keys == null || Arrays.stream(keys).sum() < values.length) {
            throw new UnfitException("the cache's pages do not show room for the tokens of " + tensor.name());
        }
        long[] added = Sequences.share(values.length, keys.length, keys);
        int token = 0;
        for (int sequence = 0; sequence < keys.length; sequence++) {
            for (long position = keys[sequence] - added[sequence]; position < keys[sequence]; position++) {
                values[token++] = tensor.name().equals("positions") ? position : sequence;
            }
        }
        return i -> values[i];
    }

    /** Each value below {@code bound} once before any repeats, and far apart, as a cache in use hands out pages. */
    private static IntToLongFunction scattered(long bound) {
        long range = Math.min(bound, Integer.MAX_VALUE);
        long step = Math.max(1, (long) (range * GOLDEN_SECTION));
        while (!BigInteger.valueOf(step).gcd(BigInteger.valueOf(range)).equals(BigInteger.ONE)) {
            step++;
        }
        long coprime = step;
        return i -> i * coprime % range;
    }

    private static IntToLongFunction all(long value) {
        return i -> value;
    }

    private static long known(Operand tensor, long bound) throws UnfitException {
        if (bound <= 0) {
            throw new UnfitException("the definition does not tell the range of the index tensor " + tensor.name()
                    + ", and random values would not run");
        }
        return bound;
    }
}
