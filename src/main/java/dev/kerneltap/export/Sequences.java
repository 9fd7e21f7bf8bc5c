package dev.kerneltap.export;

import dev.kerneltap.definition.Constraint;
import dev.kerneltap.definition.Operand;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Shares a batch's tokens and pages out among its sequences. The log has only the totals, so the shares are as even as
 * they can be while no sequence has more queries than keys.
 */
final class Sequences {
    static final String OFFSETS = "(.*_)?indptr|cum?_seq_?lens(_.*)?";
    static final String PAGE_TABLE = "(block|page)_tables?";

    private static final String KEY_OFFSETS = "(paged_)?kv?_indptr|cum?_seq_?lens_kv?";
    private static final String QUERY_OFFSETS = "(qo?_)?indptr|cum?_seq_?lens(_qo?)?";
    private static final Pattern LAST_ITEM = Pattern.compile("(\\w+)\\[-1](?:\\.item\\(\\))?");

    private final Tensors tensors;

    Sequences(Tensors tensors) {
        this.tensors = tensors;
    }

    /** The length of each segment of an offsets tensor. */
    long[] segments(Operand offsets) throws UnfitException {
        int count = tensors.items(offsets) - 1;
        long total = total(offsets);
        if (offsets.shape().size() != 1 || total <= 0 || count < 1) {
            throw new UnfitException("nothing tells what " + offsets.name() + " divides up; add a constraint such as"
                    + " total == " + offsets.name() + "[-1].item() to the definition");
        }
        return share(total, count, offsets.name().matches(QUERY_OFFSETS) ? keyTokens() : null);
    }

    /** How many keys each sequence has, if offsets say so. Every last page is full. */
    long @Nullable [] keyTokens() throws UnfitException {
        Operand offsets = tensors.find(KEY_OFFSETS);
        if (offsets == null) {
            return null;
        }
        long perItem = indices(offsets) > 0 ? Math.max(tensors.pageSize(), 1) : 1;
        return Arrays.stream(segments(offsets))
                .map(items -> Math.min(items, Integer.MAX_VALUE) * Math.min(perItem, Integer.MAX_VALUE))
                .toArray();
    }

    /** The longest that a sequence can be, by the logged maximum and the width of the page table; or 0. */
    long longest() {
        long logged = tensors.scalar("max_seq_len", "max_kv_len", "max_sequence_kv");
        Operand table = tensors.find(PAGE_TABLE);
        long room =
                table == null ? 0 : tensors.axis(table.shape().get(table.shape().size() - 1)) * tensors.pageSize();
        return logged > 0 && room > 0 ? Math.min(logged, room) : Math.max(logged, room);
    }

    /** {@code total} in {@code count} even shares, each within its limit if the limits leave room for all. */
    static long[] share(long total, int count, long @Nullable [] limits) {
        boolean limited = limits != null
                && limits.length == count
                && Arrays.stream(limits).sum() >= total;
        long[] shares = new long[count];
        long left = total;
        // Limits come from shares, so the smallest are last, and what they cannot take goes to the earlier ones.
        for (int i = count - 1; i >= 0; i--) {
            shares[i] = limits != null && limited ? Math.min(left / (i + 1), limits[i]) : left / (i + 1);
            left -= shares[i];
        }
        return shares;
    }

    /** What the last offset must be: what a constraint says, or else the length of the tensor that it divides. */
    private long total(Operand offsets) {
        for (Constraint constraint : tensors.definition.constraints()) {
            String[] sides = constraint.text().replace(" ", "").split("==", -1);
            for (int side = 0; sides.length == 2 && side < 2; side++) {
                Matcher last = LAST_ITEM.matcher(sides[side]);
                if (last.matches() && last.group(1).equals(offsets.name()) && tensors.axis(sides[1 - side]) > 0) {
                    return tensors.axis(sides[1 - side]);
                }
            }
        }
        if (offsets.name().matches(QUERY_OFFSETS)) {
            return tensors.rows("q|query|q_nope|qkv|x");
        }
        if (indices(offsets) > 0 || !offsets.name().matches(KEY_OFFSETS)) {
            return indices(offsets);
        }
        return tensors.find(PAGE_TABLE) == null ? tensors.rows("k|key|qkv") : longest() * (rows(offsets) - 1);
    }

    /** The length of {@code kv_indices} for {@code kv_indptr}, and so on; or 0. */
    private long indices(Operand offsets) {
        return offsets.name().endsWith("_indptr")
                ? tensors.rows(Pattern.quote(offsets.name().replace("_indptr", "_indices")))
                : 0;
    }

    private long rows(Operand tensor) {
        return tensors.axis(tensor.shape().get(0));
    }
}
