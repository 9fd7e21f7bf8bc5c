package dev.kerneltap.internals.profile;

import dev.kerneltap.internals.serving.Labels;
import dev.kerneltap.workload.Input;
import dev.kerneltap.workload.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sums a profile's counts into rows. */
final class RowFold {
    private static final String BUFFER_AXIS = "num_kv_indices";
    private static final int REASONS_GIVEN = 3;

    /** One distinct call of one group on one kind of GPU. */
    private static final class CallSum {
        final @Nullable String gpu;
        final Set<String> servers = new HashSet<>();
        CallCount count;

        CallSum(@Nullable String gpu, CallCount count) {
            this.gpu = gpu;
            this.count = count;
        }
    }

    private final Profile profile;

    /** By group, and then by GPU and call. The empty group is that of calls with no value. */
    private final Map<String, Map<String, Map<String, CallSum>>> sums = new TreeMap<>();

    /** By the server's key. */
    private final Map<String, Set<String>> reasons = new HashMap<>();

    private RowFold(Profile profile) {
        this.profile = profile;
    }

    static List<ProfileRow> rows(Profile profile, @Nullable String by) {
        RowFold fold = new RowFold(profile);
        for (PeriodCounts period : profile.periods()) {
            for (Slice slice : period.slices()) {
                fold.add(period.server(), slice, by == null ? null : profile.label(period, slice, by));
            }
        }
        List<ProfileRow> rows = new ArrayList<>();
        fold.sums.forEach((group, byGpu) -> fold.collect(group.isEmpty() ? null : group, byGpu, rows));
        // The sort is stable, and rows were made in the order of their names.
        rows.sort(Comparator.comparingLong(ProfileRow::calls).reversed());
        return rows;
    }

    private void add(String server, Slice slice, @Nullable String group) {
        if (slice.incomplete() != null) {
            reasons.computeIfAbsent(server, key -> new LinkedHashSet<>()).add(slice.incomplete());
        }
        String gpu = slice.labels().get(Labels.GPU);
        Map<String, CallSum> calls = sums.computeIfAbsent(group == null ? "" : group, key -> new TreeMap<>())
                .computeIfAbsent(gpu == null ? "" : gpu, key -> new HashMap<>());
        for (CallCount count : slice.counts()) {
            CallSum sum = calls.get(count.callId());
            if (sum == null) {
                sum = new CallSum(gpu, count);
                calls.put(count.callId(), sum);
            } else {
                sum.count = sum.count.plus(count);
            }
            sum.servers.add(server);
        }
    }

    private void collect(@Nullable String group, Map<String, Map<String, CallSum>> byGpu, List<ProfileRow> rows) {
        Map<String, RowSum> byShape = new TreeMap<>();
        for (Map<String, CallSum> calls : byGpu.values()) {
            for (CallSum sum : new TreeMap<>(calls).values()) {
                CallCount count = sum.count;
                Kernel kernel = profile.kernel(count);
                if (count.logged() > 0) {
                    row(byShape, kernel, false).add(kernel, sum, count.logged(), 0, KvContext.NONE);
                }
                if (count.replayed() > 0) {
                    row(byShape, kernel, true).add(kernel, sum, 0, count.replayed(), count.context());
                }
            }
        }
        for (RowSum row : byShape.values()) {
            rows.add(row.finish(group));
        }
    }

    private RowSum row(Map<String, RowSum> byShape, Kernel kernel, boolean replayed) {
        Workload workload = kernel.outcome().workload();
        List<Workload.Axis> axes = new ArrayList<>();
        Map<String, List<Long>> shapes = new LinkedHashMap<>();
        StringBuilder key = new StringBuilder(workload.name()).append(workload.matched() ? '\0' : '\1');
        for (Workload.Axis axis : workload.axes()) {
            if (!replayed || !axis.name().equals(BUFFER_AXIS)) {
                axes.add(axis);
                // The length goes first, so that text sorts as the numbers do.
                String size = Long.toString(axis.size());
                key.append(axis.name()).append((char) size.length()).append(size);
            }
        }
        for (Workload.NamedInput input : workload.inputs()) {
            if (input.input() instanceof Input.Tensor tensor) {
                shapes.put(input.name(), tensor.shape());
                key.append(input.name()).append(tensor.shape());
            }
        }
        return byShape.computeIfAbsent(key.toString(), absent -> new RowSum(axes, shapes));
    }

    private final class RowSum {
        final List<Workload.Axis> axes;
        final Map<String, List<Long>> shapes;
        final List<ProfileRow.Portion> parts = new ArrayList<>();
        final SortedSet<String> servers = new TreeSet<>();
        long calls;
        long replayed;
        boolean estimated;
        KvContext context = KvContext.NONE;

        RowSum(List<Workload.Axis> axes, Map<String, List<Long>> shapes) {
            this.axes = axes;
            this.shapes = shapes;
        }

        void add(Kernel kernel, CallSum sum, long logged, long inGraphs, KvContext read) {
            parts.add(new ProfileRow.Portion(kernel, sum.gpu, logged, inGraphs, read));
            servers.addAll(sum.servers);
            calls += logged + inGraphs;
            replayed += inGraphs;
            estimated |= sum.count.estimated();
            context = context.plus(read);
        }

        ProfileRow finish(@Nullable String group) {
            parts.sort((a, b) -> Long.compare(b.logged() + b.replayed(), a.logged() + a.replayed()));
            SortedSet<String> names = new TreeSet<>();
            SortedSet<String> why = new TreeSet<>();
            for (String server : servers) {
                String name = profile.serverName(server);
                if (name != null) {
                    names.add(name);
                }
                for (String reason : reasons.getOrDefault(server, Set.of())) {
                    why.add(name == null ? reason : name + ": " + reason);
                }
            }
            Kernel busiest = parts.get(0).kernel();
            return new ProfileRow(
                    group,
                    busiest.definition(),
                    profile.matcher().apiOf(busiest.call()),
                    axes,
                    shapes,
                    calls,
                    replayed,
                    estimated,
                    why.isEmpty() ? null : firstOf(why),
                    context,
                    parts,
                    names);
        }
    }

    private static String firstOf(SortedSet<String> reasons) {
        String first = reasons.stream().limit(REASONS_GIVEN).collect(Collectors.joining(". "));
        int more = reasons.size() - REASONS_GIVEN;
        return more > 0 ? first + ". And " + more + " more, which the table of profile lists" : first;
    }
}
