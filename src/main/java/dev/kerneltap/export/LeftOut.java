package dev.kerneltap.export;

import static dev.kerneltap.report.JsonText.object;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kerneltap.definition.InvalidJsonException;
import dev.kerneltap.definition.Json;
import dev.kerneltap.report.JsonText;
import dev.kerneltap.workload.Workload;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an export could not make valid, and why. It is kept in one file beside the dataset's folders. */
final class LeftOut {
    static final String FILE = "left-out.jsonl";

    /**
     * @param member {@code definition}, or {@code api} for calls that matched none
     * @param axes those of a workload; null if the reason holds for all calls
     */
    private record Item(
            String member, String name, @Nullable Map<String, Long> axes, String reason) {}

    private final Map<Item, Long> calls = new HashMap<>();

    void api(String api, String reason, long count) {
        calls.merge(new Item("api", api, null, reason), count, Long::sum);
    }

    void definition(String name, String reason, long count) {
        calls.merge(new Item("definition", name, null, reason), count, Long::sum);
    }

    void workload(Workload workload, String reason, long count) {
        calls.merge(new Item("definition", workload.name(), Entry.axes(workload), reason), count, Long::sum);
    }

    /** By name and then by reason, the calls that were left out. */
    Map<String, Map<String, Long>> reasons() {
        Map<String, Map<String, Long>> reasons = new TreeMap<>();
        calls.forEach((item, count) ->
                reasons.computeIfAbsent(item.name(), name -> new TreeMap<>()).merge(item.reason(), count, Long::sum));
        return reasons;
    }

    /** Replaces what earlier exports said about {@code seen}, the definitions and APIs of this one, and keeps the rest. */
    void save(Dataset dataset, Set<String> seen) throws IOException {
        Set<String> names = new HashSet<>(seen);
        names.addAll(reasons().keySet());
        byte[] before = dataset.read(FILE);
        byte[] after = Stream.concat(
                        new String(before, UTF_8)
                                .lines()
                                .filter(line -> !isAbout(line, names))
                                .map(line -> line + "\n"),
                        calls.entrySet().stream().map(item -> line(item.getKey(), item.getValue())))
                .sorted()
                .collect(Collectors.joining())
                .getBytes(UTF_8);
        if (!Arrays.equals(before, after)) {
            dataset.write(FILE, after);
        }
    }

    private static String line(Item item, long count) {
        return JsonText.line(object(
                item.member(),
                item.name(),
                "axes",
                item.axes(),
                "calls",
                count,
                "reason",
                item.reason(),
                "format_version",
                Dataset.FORMAT_VERSION));
    }

    private static boolean isAbout(String line, Set<String> names) {
        try {
            Map<String, @Nullable Object> item = Json.object(Json.parse(line.getBytes(UTF_8)), "a line");
            return List.of("definition", "api").stream().anyMatch(member -> names.contains(item.get(member)));
        } catch (InvalidJsonException notOurs) {
            return false;
        }
    }
}
