package dev.kerneltap.benchreport;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.kerneltap.internals.io.Folders;
import dev.kerneltap.internals.io.SavedText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds the scenarios in a folder's {@code raw_outputs} and {@code logs}, pairing each run with its console table. */
final class ResultFolder {
    private final Path folder;
    private final Consumer<String> warnings;

    ResultFolder(Path folder, Consumer<String> warnings) {
        this.folder = folder;
        this.warnings = warnings;
    }

    List<ObjectNode> scenarios() throws IOException {
        Map<String, Path> logs = new LinkedHashMap<>();
        for (Path log : list("logs", ".log")) {
            logs.put(Stem.ofLog(log).text(), log);
        }
        Set<Path> claimed = new HashSet<>();
        List<ObjectNode> scenarios = new ArrayList<>();
        for (Path raw : list("raw_outputs", ".jsonl", ".json")) {
            Stem stem = Stem.ofRawFile(raw);
            Path log = stem.logStems().stream()
                    .filter(logs::containsKey)
                    .findFirst()
                    .map(logs::get)
                    .orElse(null);
            if (log != null) {
                claimed.add(log);
            }
            scenarios.addAll(numbered(ofRawFile(raw, stem, log == null ? List.of() : blocks(log))));
        }
        for (Path log : logs.values()) {
            if (!claimed.contains(log)) {
                Stem stem = Stem.ofLog(log);
                scenarios.addAll(numbered(blocks(log).stream()
                        .map(block -> Scenario.ofConsole(stem, block))
                        .toList()));
            }
        }
        return scenarios;
    }

    private List<ObjectNode> ofRawFile(Path raw, Stem stem, List<ConsoleBlock> blocks) throws IOException {
        String text = SavedText.read(raw);
        if (text.isBlank()) {
            warnings.accept(raw + " is empty; the benchmark probably stopped before it wrote a result");
            return List.of();
        }
        List<ObjectNode> objects = PythonJson.objects(
                text, line -> warnings.accept(raw + ", line " + line + ": skipped what is not a whole JSON object"));
        List<ObjectNode> runs =
                objects.stream().filter(object -> object.has("completed")).toList();
        if (runs.isEmpty()) {
            if (objects.stream().noneMatch(Scenario::isRequest)) {
                warnings.accept(raw + " holds neither a run (an object with \"completed\") nor request timings");
                return List.of();
            }
            ConsoleBlock last = blocks.isEmpty() ? ConsoleBlock.NONE : blocks.get(blocks.size() - 1);
            return List.of(Scenario.ofRequests(stem, objects, last));
        }
        if (runs.size() < objects.size()) {
            warnings.accept(raw + ": skipped " + (objects.size() - runs.size())
                    + " object(s) with no \"completed\" among its runs; keep single requests in a file of their own");
        }
        List<ConsoleBlock> unused = new ArrayList<>(blocks);
        List<ObjectNode> scenarios = new ArrayList<>();
        for (ObjectNode run : runs) {
            // Repeats of one run can agree in count and duration, and then they pair in order.
            ConsoleBlock block = Stream.concat(unused.stream(), blocks.stream())
                    .filter(candidate -> Scenario.printed(run, candidate))
                    .findFirst()
                    .orElse(ConsoleBlock.NONE);
            unused.remove(block);
            scenarios.add(Scenario.ofRun(stem, run, block));
        }
        return scenarios;
    }

    private List<ConsoleBlock> blocks(Path log) throws IOException {
        return ConsoleBlock.parse(
                SavedText.read(log),
                line -> warnings.accept(
                        log + ", line " + line + ": skipped a result table that has no closing line of '='"));
    }

    private static List<ObjectNode> numbered(List<ObjectNode> ofOneFile) {
        for (int i = 0; ofOneFile.size() > 1 && i < ofOneFile.size(); i++) {
            ObjectNode scenario = ofOneFile.get(i);
            scenario.put("name", scenario.path("name").asText() + "_r" + (i + 1));
        }
        return ofOneFile;
    }

    private List<Path> list(String subfolder, String... extensions) throws IOException {
        return Folders.list(folder.resolve(subfolder), Folders.endingIn(extensions));
    }
}
