package dev.kerneltap.report.internals;

import dev.kerneltap.failure.Printable;
import dev.kerneltap.internals.profile.Profile;
import dev.kerneltap.internals.profile.ProfileNotes;
import dev.kerneltap.internals.profile.ProfileRow;
import dev.kerneltap.internals.profile.ServerState;
import dev.kerneltap.internals.serving.Labels;
import dev.kerneltap.internals.serving.LogTime;
import dev.kerneltap.report.JsonReport;
import dev.kerneltap.report.JsonText;
import dev.kerneltap.report.Report;
import dev.kerneltap.report.TextReport;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A report on logged calls with the true counts of the same selection beside it. */
public record ProfiledReport(Report logged, Profile profile) {
    /** The true calls of one definition, or of one API that has none. */
    private record TrueUsage(String name, boolean matched, long calls, long replayed, boolean estimated) {
        TrueUsage plus(TrueUsage other) {
            return new TrueUsage(
                    name, matched, calls + other.calls, replayed + other.replayed, estimated || other.estimated);
        }
    }

    private List<TrueUsage> usages() {
        Map<String, TrueUsage> byName = new TreeMap<>();
        for (ProfileRow row : profile.rows(null)) {
            boolean matched = row.definition() != null;
            byName.merge(
                    row.name() + matched,
                    new TrueUsage(row.name(), matched, row.calls(), row.replayed(), row.estimated()),
                    TrueUsage::plus);
        }
        return byName.values().stream()
                .sorted(Comparator.comparingLong(TrueUsage::calls).reversed())
                .toList();
    }

    /**
     * For a terminal.
     *
     * @param groups the report for each value of the label {@code by}, which follow this one; none if that is null
     * @param table gives true counts as {@code profile} prints them
     */
    public String text(@Nullable String by, Map<String, ProfiledReport> groups, Function<Profile, String> table) {
        StringBuilder text = new StringBuilder(text(table));
        groups.forEach((value, report) -> text.append("\n==== ")
                .append(Printable.of(by + "=" + value))
                .append("\n\n")
                .append(report.text(table)));
        return text.toString();
    }

    /** The members of {@link JsonReport} and three more, and {@code groups} if {@code by} is a label. */
    public String json(@Nullable String by, Map<String, ProfiledReport> groups) {
        Map<String, @Nullable Object> members = members();
        if (by != null) {
            Map<String, Object> reports = new TreeMap<>();
            groups.forEach((value, report) -> reports.put(value, report.members()));
            members.putAll(JsonText.object("by", by, "groups", reports));
        }
        return JsonText.indented(members);
    }

    private String text(Function<Profile, String> table) {
        if (profile.hasServerLogs()) {
            return "TRUE COUNTS: what ran after start-up, inside CUDA graphs too\n\n" + table.apply(profile)
                    + "\nLOGGED CALLS: what the logs show, with start-up and without replays\n\n"
                    + TextReport.of(logged);
        }
        StringBuilder text = new StringBuilder(TextReport.of(logged));
        List<String> gaps = ProfileNotes.gaps(profile);
        text.append(gaps.isEmpty() ? "" : "\nThese are logged calls, which may not be all that ran:\n");
        gaps.forEach(gap -> text.append("  ").append(Printable.of(gap)).append('\n'));
        return text.toString();
    }

    private Map<String, @Nullable Object> members() {
        Map<String, @Nullable Object> members = JsonReport.members(logged);
        members.put("true_counts", profile.hasServerLogs() ? trueCounts() : null);
        members.put(
                "servers",
                profile.servers().entrySet().stream()
                        .map(server -> server(server.getKey(), server.getValue()))
                        .toList());
        members.put("incomplete", ProfileNotes.gaps(profile));
        return members;
    }

    private Object trueCounts() {
        List<TrueUsage> usages = usages();
        return JsonText.object(
                "calls", usages.stream().mapToLong(TrueUsage::calls).sum(),
                "replayed", usages.stream().mapToLong(TrueUsage::replayed).sum(),
                "estimated", usages.stream().anyMatch(TrueUsage::estimated),
                "definitions",
                        usages.stream()
                                .map(usage -> JsonText.object(
                                        usage.matched() ? "name" : "api",
                                        usage.name(),
                                        "calls",
                                        usage.calls(),
                                        "replayed",
                                        usage.replayed(),
                                        "estimated",
                                        usage.estimated()))
                                .toList());
    }

    /** Without the host, which files do not know: they and a cluster give the same report. */
    private Object server(String key, ServerState state) {
        Map<String, String> labels = new TreeMap<>(state.labels());
        labels.remove(Labels.HOST);
        return JsonText.object(
                "name",
                profile.serverName(key),
                "labels",
                labels,
                "graphs",
                state.sweeps(),
                "last_step",
                state.lastStep() == LogTime.NONE ? null : LogTime.text(state.lastStep()));
    }
}
