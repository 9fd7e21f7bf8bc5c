package dev.kerneltap.engine;

import dev.kerneltap.failure.Failure;
import dev.kerneltap.log.Line;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The known engines, and an index of their wordings. */
public final class Engines {
    /** In the order of their names. */
    public static final List<Engine> ALL = ServiceLoader.load(Engine.class, Engine.class.getClassLoader()).stream()
            .map(ServiceLoader.Provider::get)
            .sorted(Comparator.comparing(Engine::name))
            .toList();

    private static final int ASCII = 128;
    private static final byte ESCAPE = 0x1b;
    private static final byte END_OF_NO_BREAK_SPACE = (byte) 0xa0;

    /** By their first two characters; null where no wording starts so. */
    private static final Known[] WORDINGS = new Known[ASCII * ASCII];

    /** An engine's wording, in a chain with the others that start with the same two characters. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Known(
            Engine engine,
            Wording wording,
            byte[] start,
            @Nullable Known next) {}

    static {
        for (Engine engine : ALL) {
            for (Wording wording : engine.wordings()) {
                byte[] start = Line.ascii(wording.start());
                WORDINGS[start[0] * ASCII + start[1]] =
                        new Known(engine, wording, start, startingWith(start[0], start[1]));
            }
        }
    }

    private Engines() {}

    public static Engine named(String name) {
        return ALL.stream()
                .filter(engine -> engine.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Failure.of(
                        "the capture has a server of the engine '" + name + "'; run the release that wrote it"));
    }

    /**
     * Whether a line has the start of a wording, or what can hide one: a colour code, or the no-break space of text from
     * a web page. It takes one pass over the bytes, so that all other lines are never decoded.
     */
    static boolean mayHaveMessage(Line line) {
        byte[] bytes = line.bytes();
        for (int i = line.start(); i < line.end() - 1; i++) {
            if (bytes[i] == ESCAPE || bytes[i] == END_OF_NO_BREAK_SPACE) {
                return true;
            }
            for (Known known = startingWith(bytes[i], bytes[i + 1]); known != null; known = known.next) {
                if (line.has(i - line.start(), known.start)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** An engine's wording where it stands in a text. */
    record Occurrence(Engine engine, Wording wording, int start, int end) {}

    /** The wording that starts at {@code index}, which is not the text's last; or null. */
    static @Nullable Occurrence wordingAt(String text, int index) {
        for (Known known = startingWith(text.charAt(index), text.charAt(index + 1));
                known != null;
                known = known.next) {
            int end = known.wording.end(text, index);
            if (end >= 0) {
                return new Occurrence(known.engine, known.wording, index, end);
            }
        }
        return null;
    }

    static boolean mayStartWording(char first, char second) {
        return startingWith(first, second) != null;
    }

    static boolean hasWording(String text) {
        return IntStream.range(0, text.length() - 1).anyMatch(index -> wordingAt(text, index) != null);
    }

    private static @Nullable Known startingWith(int first, int second) {
        return ((first | second) & -ASCII) == 0 ? WORDINGS[first * ASCII + second] : null;
    }
}
