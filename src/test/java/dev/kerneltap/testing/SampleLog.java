package dev.kerneltap.testing;

import dev.kerneltap.definition.Definition;
import dev.kerneltap.definition.InvalidDefinitionException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The README's sample, which FlashInfer's own logger wrote: attention wrappers with their plans, and a few functions. */
public final class SampleLog {
    public static final Path LOG = Path.of("examples/sample/api.log");
    public static final Path DEFINITIONS = Path.of("examples/sample/definitions");
    public static final int CALLS = 321;

    private SampleLog() {}

    public static String text() {
        return read(LOG);
    }

    public static List<String> definitions() {
        try (Stream<Path> files = Files.list(DEFINITIONS)) {
            return files.sorted().map(SampleLog::read).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static List<Definition> parsedDefinitions() {
        List<Definition> parsed = new ArrayList<>();
        for (String json : definitions()) {
            try {
                parsed.add(Definition.parse(json.getBytes(StandardCharsets.UTF_8)));
            } catch (InvalidDefinitionException e) {
                throw new IllegalStateException(e);
            }
        }
        return parsed;
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
