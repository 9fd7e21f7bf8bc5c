package dev.kerneltap.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kerneltap.definition.InvalidJsonException;
import dev.kerneltap.definition.Json;
import dev.kerneltap.workload.Input;
import dev.kerneltap.workload.Workload;
import dev.kerneltap.workload.WorkloadLine;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The lines of one definition in a dataset. Those that are there stay byte for byte, and new ones follow them. */
final class DatasetLines {
    /** What makes two workloads the same, whoever wrote them and wherever their tensors come from. */
    private record Content(Map<String, Double> axes, Map<String, Double> numbers) {}

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final Set<String> uuids = new HashSet<>();
    private final Set<Content> contents = new HashSet<>();
    private boolean endsInLine;
    private int exported;

    DatasetLines(String path, byte[] content) throws UnfitException {
        bytes.writeBytes(content);
        endsInLine = content.length > 0 && content[content.length - 1] != '\n';
        List<String> lines = new String(content, UTF_8).lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            try {
                if (!lines.get(i).isBlank()) {
                    read(Json.object(Json.parse(lines.get(i).getBytes(UTF_8)), "it"));
                }
            } catch (InvalidJsonException e) {
                throw new UnfitException(
                        "line " + (i + 1) + " of " + path + " is not a workload; mend or remove it, and export again");
            }
        }
    }

    /** How many lines are from exports. Other people's do not count against the limit. */
    int exported() {
        return exported;
    }

    boolean has(Workload workload) {
        Content content = new Content(new HashMap<>(), new HashMap<>());
        workload.axes().forEach(axis -> content.axes().put(axis.name(), (double) axis.size()));
        workload.inputs().stream()
                .filter(input -> !(input.input() instanceof Input.Random))
                .forEach(input -> content.numbers().put(input.name(), Entry.number(input.input())));
        return contents.contains(content)
                || (!uuids.isEmpty() && uuids.contains(WorkloadLine.of(workload).uuid()));
    }

    void add(Entry entry) {
        bytes.writeBytes(((endsInLine ? "\n" : "") + entry.line()).getBytes(UTF_8));
        endsInLine = false;
        exported++;
    }

    byte[] toBytes() {
        return bytes.toByteArray();
    }

    private void read(Map<String, @Nullable Object> line) throws InvalidJsonException {
        Map<String, @Nullable Object> workload = Json.object(line.get("workload"), "workload");
        uuids.add(Json.string(workload.get("uuid"), "uuid"));
        Content content = new Content(new HashMap<>(), new HashMap<>());
        Json.object(workload.get("axes"), "axes").forEach((name, size) -> put(content.axes(), name, size));
        for (Map.Entry<String, @Nullable Object> input :
                Json.object(workload.get("inputs"), "inputs").entrySet()) {
            Map<String, @Nullable Object> spec = Json.object(input.getValue(), "an input");
            put(content.numbers(), input.getKey(), spec.getOrDefault("value", spec.get("filled_with")));
        }
        contents.add(content);
        exported += line.containsKey(Dataset.MARK) ? 1 : 0;
    }

    private static void put(Map<String, Double> numbers, String name, @Nullable Object value) {
        if (value instanceof Number number) {
            numbers.put(name, number.doubleValue());
        } else if (value instanceof Boolean bool) {
            numbers.put(name, bool ? 1.0 : 0.0);
        }
    }
}
