package dev.kerneltap.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The reference cases in {@code ../shared}, which are not in the repository. A test that asks for them is skipped without. */
public final class SharedCases {
    private static final Path ROOT = Path.of("../shared");

    private SharedCases() {}

    public static Path path(String name) {
        assumeTrue(Files.isDirectory(ROOT), "there is no ../shared");
        return ROOT.resolve(name);
    }

    /** What one of the cases' scripts prints. */
    public static String print(String script, Object... arguments) throws IOException {
        List<String> command = Stream.concat(Stream.of("python3", "-B", path(script)), Stream.of(arguments))
                .map(String::valueOf)
                .toList();
        try (InputStream out =
                new ProcessBuilder(command).redirectErrorStream(true).start().getInputStream()) {
            return new String(out.readAllBytes(), UTF_8);
        }
    }
}
