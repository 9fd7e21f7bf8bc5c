package dev.kerneltap.workload;

import dev.kerneltap.call.Argument;
import dev.kerneltap.call.Call;
import dev.kerneltap.call.Signature;
import dev.kerneltap.call.Value;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * Gives each call the line that its match gives, and matches few. A repeated call's line is cached. A new one mostly
 * has the {@linkplain #pattern pattern} of an earlier one, and so fills a {@link LineTemplate}. It is for one thread.
 */
final class CallLines implements Function<Signature, WorkloadLine> {
    private static final int ENTRY_OVERHEAD = 400;
    private static final int SEEN = 1 << 14;

    /** Finding a pattern takes time in the square of this. */
    private static final int MAX_SIZES = 256;

    /** The calls that differ only in their tensors' sizes. {@code constants} are the numbers that a match compares those with. */
    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    private record Group(long[] constants, Map<LongBuffer, LineTemplate> byPattern) {}

    private final Matcher matcher;
    private final int maxBytes;
    private final Map<Signature, WorkloadLine> lines = new HashMap<>();

    /** By the signature with all those sizes 0. */
    private final Map<Signature, Group> groups = new HashMap<>();

    /** Hashes of signatures. Most that are new never come again, and keeping those is work for the collector. */
    private final int[] seen = new int[SEEN];

    private final LineBuffer buffer = new LineBuffer();
    private int bytes;

    /** All that it remembers is dropped when that comes to about {@code maxBytes}. */
    CallLines(Matcher matcher, int maxBytes) {
        this.matcher = matcher;
        this.maxBytes = maxBytes;
    }

    @Override
    public WorkloadLine apply(Signature signature) {
        WorkloadLine line = lines.get(signature);
        if (line == null) {
            line = ofNewCall(signature);
            if (wasSeen(signature)) {
                makeRoom(signature, line);
                lines.put(signature, line);
            }
        }
        return line;
    }

    private WorkloadLine ofNewCall(Signature signature) {
        Signature.Split split = signature.splitExtents();
        long[] sizes = split.sizes();
        Signature sizeless = split.form();
        Group group = groups.get(sizeless);
        if (group == null) {
            Call call = signature.call();
            WorkloadLine line = WorkloadLine.of(matcher.match(call).workload());
            if (sizes.length > 0 && sizes.length <= MAX_SIZES && wasSeen(sizeless)) {
                makeRoom(signature, line);
                groups.put(sizeless, new Group(constants(call), new HashMap<>()));
            }
            return line;
        }
        LongBuffer pattern = pattern(sizes, group);
        LineTemplate template = group.byPattern().get(pattern);
        WorkloadLine line = template == null ? null : template.fill(sizes, buffer);
        if (line != null) {
            return line;
        }
        SizeUses uses = new SizeUses();
        Workload workload = matcher.match(signature.call(), uses).workload();
        if (!LineTemplate.suits(workload, uses)) {
            return WorkloadLine.of(workload);
        }
        template = new LineTemplate(workload, uses, size -> indexOf(size, sizes, group));
        makeRoom(signature, template.line());
        group.byPattern().put(pattern, template);
        return template.line();
    }

    /** All that equality can tell of the sizes: each is one of the constants, or else is known by its first index. */
    private static LongBuffer pattern(long[] sizes, Group group) {
        long[] pattern = new long[sizes.length];
        for (int i = 0; i < sizes.length; i++) {
            int index = indexOf(sizes[i], sizes, group);
            pattern[i] = index < 0 ? sizes[i] : ~index;
        }
        return LongBuffer.wrap(pattern);
    }

    private static int indexOf(long size, long[] sizes, Group group) {
        if (Arrays.binarySearch(group.constants(), size) < 0) {
            for (int i = 0; i < sizes.length; i++) {
                if (sizes[i] == size) {
                    return i;
                }
            }
        }
        return -1;
    }

    private long[] constants(Call call) {
        Set<Long> numbers = new TreeSet<>(Set.of(0L, 1L, 2L));
        for (Candidate candidate : matcher.candidates(call)) {
            for (long constant : candidate.constants()) {
                numbers.add(constant);
            }
        }
        for (Call part = call; part != null; part = part.plan()) {
            part.positional().forEach(value -> addIntegers(value, numbers));
            part.keywords().forEach(keyword -> addIntegers(keyword.value(), numbers));
            part.defaults().forEach(left -> addIntegers(left.value(), numbers));
        }
        return numbers.stream().mapToLong(Long::longValue).toArray();
    }

    private static void addIntegers(Value value, Set<Long> numbers) {
        numbers.add(Scalars.integer(value));
        if (value instanceof Value.Container container) {
            for (Argument item : container.items()) {
                addIntegers(item.value(), numbers);
            }
        }
    }

    private boolean wasSeen(Signature signature) {
        int slot = signature.hashCode() & (SEEN - 1);
        boolean known = seen[slot] == signature.hashCode();
        seen[slot] = signature.hashCode();
        return known;
    }

    private void makeRoom(Signature signature, WorkloadLine line) {
        bytes += signature.size() + line.bytes().length + ENTRY_OVERHEAD;
        if (bytes > maxBytes) {
            lines.clear();
            groups.clear();
            bytes = 0;
        }
    }
}
