package dev.kerneltap.export;

import dev.kerneltap.definition.Axis;
import dev.kerneltap.definition.Definition;
import dev.kerneltap.definition.DefinitionFiles;
import dev.kerneltap.definition.Fingerprint;
import dev.kerneltap.definition.InvalidDefinitionException;
import dev.kerneltap.definition.Operand;
import dev.kerneltap.disk.DurableFiles;
import dev.kerneltap.failure.Printable;
import dev.kerneltap.workload.FileStems;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * A folder in flashinfer-bench's layout. A definition that is there is never replaced, since other workloads and
 * solutions may rest on it. Each file appears whole, and a line only after its definition and its tensors.
 */
final class Dataset {
    /** The member that holds what flashinfer-bench's schema has no place for. */
    static final String MARK = "kerneltap";

    static final int FORMAT_VERSION = 1;

    private final Path root;
    private final Map<String, Definition> definitions = new HashMap<>();

    /** In lower case, since some file systems do not tell the cases apart. */
    private final Set<String> takenNames = new HashSet<>();

    Dataset(Path root, Consumer<String> warnings) throws IOException {
        this.root = root;
        Path folder = root.resolve("definitions");
        for (Path file :
                Files.isDirectory(folder) ? DefinitionFiles.find(List.of(folder), warnings) : List.<Path>of()) {
            take(String.valueOf(file.getFileName()).replaceFirst("\\.\\w+$", ""));
            try {
                Definition definition = DefinitionFiles.read(file);
                take(definition.name());
                Reference reference = Reference.parse(definition.document().get("reference"));
                if (!reference.isRun()) {
                    throw new UnfitException("its reference has no run(); move dumps out of the dataset");
                }
                if (file.equals(root.resolve(definitionPath(definition)))) {
                    definitions.put(definition.name(), definition);
                }
            } catch (InvalidDefinitionException | UnfitException e) {
                warnings.accept(Printable.of(file + " will stop flashinfer-bench's loader: " + e.getMessage()));
            }
        }
    }

    /** A name that is safe as a file's or a folder's, and not hidden. */
    static String fileName(String name) {
        return FileStems.of(name.startsWith(".") ? "_" + name : name);
    }

    /** A hash of what a workload depends on. Two definitions that share it take the same workloads. */
    static String interfaceOf(Definition definition) {
        Fingerprint hash = new Fingerprint();
        definition.axes().stream()
                .sorted(Comparator.comparing(Axis::name))
                .forEach(axis -> hash.add(axis.name()).add(axis.value().orElse(-1)));
        for (Operand input : definition.inputs()) {
            hash.add(input.name()).add(input.scalar()).addAll(input.shape()).add(input.dtype());
        }
        if (definition.document().get(MARK) instanceof Map<?, ?> mark && mark.get("fixed") instanceof Map<?, ?> fixed) {
            new TreeMap<Object, Object>(fixed).forEach((name, value) -> hash.add(name + "=" + value));
        }
        return hash.hex().substring(0, 8);
    }

    /**
     * The definition under which the workloads of {@code repaired} go: one that is there and takes the same workloads,
     * or else {@code repaired} itself. It gets a suffix if its name is taken or {@code mayKeepName} is false.
     */
    Definition place(Definition repaired, boolean mayKeepName) throws UnfitException {
        String wanted = interfaceOf(repaired);
        String suffixed = fileName(repaired.name() + "_" + wanted);
        for (String name : List.of(repaired.name(), suffixed)) {
            Definition there = definitions.get(name);
            if (there != null && interfaceOf(there).equals(wanted)) {
                return there;
            }
        }
        if (mayKeepName && !isTaken(repaired.name())) {
            return repaired;
        }
        if (isTaken(suffixed)) {
            throw new UnfitException("the dataset has another definition named " + suffixed + "; move it away");
        }
        return Repair.renamed(repaired, suffixed);
    }

    DatasetLines workloads(Definition definition) throws IOException, UnfitException {
        return new DatasetLines(workloadsPath(definition), read(workloadsPath(definition)));
    }

    void save(Definition definition, DatasetLines workloads) throws IOException {
        if (definitions.putIfAbsent(definition.name(), definition) == null) {
            take(definition.name());
            write(definitionPath(definition), definition.json());
        }
        write(workloadsPath(definition), workloads.toBytes());
    }

    /** The content of a file, which is empty if there is none. */
    byte[] read(String path) throws IOException {
        return Files.exists(root.resolve(path)) ? Files.readAllBytes(root.resolve(path)) : new byte[0];
    }

    void write(String path, byte[] content) throws IOException {
        Path file = root.resolve(path).toAbsolutePath();
        Path folder = Objects.requireNonNull(file.getParent());
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        DurableFiles.replace(file, content);
    }

    private void take(String name) {
        takenNames.add(name.toLowerCase(Locale.ROOT));
    }

    private boolean isTaken(String name) {
        return takenNames.contains(name.toLowerCase(Locale.ROOT));
    }

    private static String definitionPath(Definition definition) {
        return "definitions/" + fileName(definition.opType()) + "/" + fileName(definition.name()) + ".json";
    }

    private static String workloadsPath(Definition definition) {
        return "workloads/" + fileName(definition.opType()) + "/" + fileName(definition.name()) + ".jsonl";
    }
}
