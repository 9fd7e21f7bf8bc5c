package dev.kerneltap.definition;

import dev.kerneltap.failure.Failure;
import dev.kerneltap.failure.Printable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Finds and reads the definitions in folders: FlashInfer's flat dumps and flashinfer-bench's tree alike. */
public final class DefinitionFiles {
    private DefinitionFiles() {}

    /**
     * The definitions under {@code folders}, one for each key, in the order of their keys. A file that is broken costs
     * one warning. JSON of another kind, such as flashinfer-bench's solutions, is passed over.
     */
    public static List<Definition> load(List<Path> folders, Consumer<String> warnings) {
        List<Definition> definitions = new ArrayList<>();
        for (Path file : find(folders, warnings)) {
            try {
                definitions.add(read(file));
            } catch (InvalidDefinitionException e) {
                if (!e.isOtherDocument()) {
                    warnings.accept(skipping(file, String.valueOf(e.getMessage())));
                }
            } catch (IOException e) {
                warnings.accept(unreadable(file, e));
            }
        }
        return Catalog.of(definitions).definitions();
    }

    /** The {@code .json} files at any depth, sorted. Links are followed, and hidden files and folders are left out. */
    public static List<Path> find(List<Path> folders, Consumer<String> warnings) {
        Set<Path> files = new TreeSet<>();
        for (Path folder : folders) {
            if (!Files.exists(folder)) {
                throw Failure.usage("trace dir not found: " + folder + "; give the folder that holds the definitions");
            }
            try {
                Files.walkFileTree(
                        folder,
                        Set.of(FileVisitOption.FOLLOW_LINKS),
                        Integer.MAX_VALUE,
                        new Finder(folder, files, warnings));
            } catch (IOException e) {
                warnings.accept(unreadable(folder, e));
            }
        }
        return List.copyOf(files);
    }

    /** Reads one file, and no more of it than a definition can take. */
    public static Definition read(Path file) throws IOException, InvalidDefinitionException {
        try (InputStream in = Files.newInputStream(file)) {
            return Definition.parse(in.readNBytes(Definition.MAX_BYTES + 1));
        }
    }

    private static String unreadable(Path path, IOException e) {
        String cause = e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
        return skipping(path, "it cannot be read (" + cause + "); check its owner and mode");
    }

    private static String skipping(Path path, String cause) {
        return Printable.of("skipping " + path + ": " + cause);
    }

    private static final class Finder extends SimpleFileVisitor<Path> {
        private final Path root;
        private final Set<Path> files;
        private final Consumer<String> warnings;

        Finder(Path root, Set<Path> files, Consumer<String> warnings) {
            this.root = root;
            this.files = files;
            this.warnings = warnings;
        }

        @Override
        public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            return isHidden(folder) ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
        }

        @Override
        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (!isHidden(file) && file.toString().toLowerCase(Locale.ROOT).endsWith(".json")) {
                if (attributes.isRegularFile()) {
                    files.add(file);
                } else {
                    warnings.accept(skipping(file, "it is a broken link or not a regular file"));
                }
            }
            return FileVisitResult.CONTINUE;
        }

        @Override
        public FileVisitResult visitFileFailed(Path file, IOException e) {
            if (!(e instanceof FileSystemLoopException || e instanceof NoSuchFileException || isHidden(file))) {
                warnings.accept(unreadable(file, e));
            }
            return FileVisitResult.CONTINUE;
        }

        private boolean isHidden(Path path) {
            return !path.equals(root) && String.valueOf(path.getFileName()).startsWith(".");
        }
    }
}
