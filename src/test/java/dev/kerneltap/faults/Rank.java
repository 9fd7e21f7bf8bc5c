package dev.kerneltap.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.kerneltap.testing.Logs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/**
 * One process that logs without end: the sample's calls, whose every {@code run} depends on an earlier {@code plan}, and
 * between them {@code rmsnorm} calls of two dtypes and many sizes. Its text is taken in pieces that are cut anywhere,
 * and all that was taken is also kept in one file, which is the truth whatever happens to the pieces.
 */
final class Rank {
    static final Path SAMPLE = Path.of("examples/sample").toAbsolutePath();
    static final int HIDDEN = 4096;

    /** The sample's banner, and then its calls. */
    private static final List<String> BLOCKS = blocks();

    private final Path truth;
    private final String time;
    private final Random random;
    private final StringBuilder unwritten = new StringBuilder();
    private int calls;

    /** {@code time} is the process's clock, as in {@code 2026-05-02 21:13:00}. */
    Rank(Path truth, String time, long seed) {
        this.truth = truth;
        this.time = time;
        this.random = new Random(seed);
        unwritten.append(Logs.banner(time));
    }

    static Path append(Path file, String text) {
        try {
            return Files.writeString(file, text, UTF_8, CREATE, APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The next {@code length} characters. */
    String next(int length) {
        while (unwritten.length() < length) {
            addCalls();
        }
        String text = unwritten.substring(0, length);
        unwritten.delete(0, length);
        append(truth, text);
        return text;
    }

    /** At least {@code length} characters, up to a line's end among a call's arguments. */
    String intoACall(int length) {
        String text = next(length) + finish();
        addCalls();
        return text + next(unwritten.indexOf("\n", unwritten.indexOf("shape=(")) + 1);
    }

    /** The rest of the calls that have been begun. */
    String finish() {
        return next(unwritten.length());
    }

    private void addCalls() {
        unwritten.append(Logs.rmsnorm(time, 1 + random.nextInt(300), HIDDEN, calls % 3 == 0 ? "float16" : "bfloat16"));
        unwritten.append(
                BLOCKS.get(1 + calls++ % (BLOCKS.size() - 1)).replaceFirst("\\[2026-[^]]*]", "[" + time + "]"));
    }

    private static List<String> blocks() {
        try {
            return List.of(Files.readString(SAMPLE.resolve("api.log")).split("(?<=={80}\n\n)"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
