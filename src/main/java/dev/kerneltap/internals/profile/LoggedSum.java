package dev.kerneltap.internals.profile;

import dev.kerneltap.call.Call;
import dev.kerneltap.call.Signature;
import dev.kerneltap.call.Value;
import dev.kerneltap.internals.serving.CallBatch;
import dev.kerneltap.internals.serving.CallBatch.Attended;
import dev.kerneltap.internals.serving.CallBatch.LoggedCount;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The calls that one process logged in one period. They are exact while they are few. Once there are more distinct ones
 * than the limit, those whose sizes agree in their first eight bits, so within 0.8%, share a count under the least of
 * their signatures. That is always a call that really ran, and the result does not depend on how batches were cut.
 */
final class LoggedSum {
    private static final int BITS_KEPT = 8;
    private static final int BATCH_BYTES = 256 * 1024;

    private final String worker;
    private final int limit;

    /** By signature, or by rounded call once {@link #rounding}. */
    private Map<Object, LoggedCount> counts = new HashMap<>();

    private boolean rounding;
    private final List<Attended> prefills = new ArrayList<>();
    private long first = Long.MAX_VALUE;
    private long last = Long.MIN_VALUE;

    LoggedSum(String worker, int limit) {
        this.worker = worker;
        this.limit = limit;
    }

    void add(CallBatch batch) {
        first = Math.min(first, batch.first());
        last = Math.max(last, batch.last());
        prefills.addAll(batch.prefills());
        for (LoggedCount count : batch.counts()) {
            if (!rounding && (count.rounded() || (counts.size() == limit && !counts.containsKey(count.signature())))) {
                Collection<LoggedCount> exact = counts.values();
                rounding = true;
                counts = new HashMap<>();
                exact.forEach(this::add);
            }
            add(count);
        }
    }

    private void add(LoggedCount count) {
        Object key = key(count.signature());
        LoggedCount known = counts.put(key, count);
        if (known != null) {
            int order = known.signature().compareTo(count.signature());
            counts.put(
                    key,
                    new LoggedCount(
                            order < 0 ? known.signature() : count.signature(),
                            known.calls() + count.calls(),
                            known.rounded() || count.rounded() || order != 0));
        }
    }

    /** Takes calls out that were added, as those of start-up are. */
    void subtract(LoggedCount count) {
        Object key = key(count.signature());
        LoggedCount known = counts.remove(key);
        if (known != null && known.calls() > count.calls()) {
            counts.put(key, new LoggedCount(known.signature(), known.calls() - count.calls(), known.rounded()));
        }
    }

    Collection<LoggedCount> counts() {
        return counts.values();
    }

    List<Attended> prefills() {
        return prefills;
    }

    long first() {
        return first;
    }

    long last() {
        return last;
    }

    /** The sum as batches that are small enough to store. */
    List<CallBatch> batches() {
        List<CallBatch> batches = new ArrayList<>(List.of(new CallBatch(worker, first, last, List.of(), prefills)));
        List<LoggedCount> part = List.of();
        int bytes = BATCH_BYTES;
        for (LoggedCount count : counts.values()) {
            if (bytes >= BATCH_BYTES) {
                part = new ArrayList<>();
                batches.add(new CallBatch(worker, first, last, part, List.of()));
                bytes = 0;
            }
            part.add(count);
            bytes += count.signature().size();
        }
        return batches;
    }

    private Object key(Signature signature) {
        if (!rounding) {
            return signature;
        }
        StringBuilder text = new StringBuilder();
        for (Call call = signature.call(); call != null; call = call.plan()) {
            text.append(call.api());
            call.positional().forEach(value -> round(value, text));
            call.keywords().forEach(keyword -> round(keyword.value(), text.append(keyword.name())));
            call.defaults().forEach(parameter -> text.append(parameter.value().repr()));
        }
        return text.toString();
    }

    private static void round(Value value, StringBuilder text) {
        text.append(';');
        if (value instanceof Value.Tensor tensor) {
            tensor.shape().forEach(size -> text.append(rounded(size)).append(','));
            text.append(tensor.dtype());
        } else if (value instanceof Value.Numeric number && number.integer().isPresent()) {
            text.append(rounded(number.integer().getAsLong()));
        } else if (value instanceof Value.Container container) {
            container.items().forEach(item -> round(item.value(), text.append(item.name())));
            text.append(')');
        } else {
            text.append(value.repr());
        }
    }

    private static long rounded(long size) {
        int dropped = size < 0 ? 0 : Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(size) - BITS_KEPT);
        return size >> dropped << dropped;
    }
}
