package dev.kerneltap.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One kind of message that an engine prints.
 *
 * @param start its first characters, at least two, in ASCII
 * @param form what must stand at the start too, where {@code start} alone would take in other messages
 * @param settings of a server's arguments, the only ones that may be read or shipped. The others can be keys.
 * @param fields what is read of any other message beyond its form. Nothing after the last of them is shipped, since
 *     anything can follow a message that has lost its line ending.
 */
public record Wording(Kind kind, String start, @Nullable Pattern form, List<String> settings, List<Field> fields) {
    /** With its unit, and the character that shows it to be whole. */
    private static final String NUMBER = "[ \\t]*-?[\\d.]{0,24}(?:[eE][-+]?\\d{1,3})?(?:[ \\t]*(?:ms|%))?[, ]?";

    public enum Kind {
        STEP,
        /** The requests that are running, which the next {@link #ACCEPTANCE} is paired with. */
        LOAD,
        /** Speculative decoding's figures since the last such message. */
        ACCEPTANCE,
        /** A label of a block that a patched build prints for each step. It can stand anywhere in its message. */
        BLOCK,
        /** The server's arguments, which take the rest of their line whatever they hold. */
        ARGUMENTS,
        /** A row of a table, whose line need not have a time of its own. */
        ROW,
        OTHER;

        boolean isPaired() {
            return this == LOAD || this == ACCEPTANCE;
        }
    }

    /** A regular expression, whose every match starts with {@code label}. */
    record Field(String label, String expression) {
        /** Only a shipper needs them, so they are compiled on first use. */
        private static final Map<String, Pattern> COMPILED = new ConcurrentHashMap<>();

        Matcher matcher(String text) {
            return COMPILED.computeIfAbsent(expression, Pattern::compile).matcher(text);
        }

        /** The index after its first match, or -1. Seeking the label spares trying the expression at every character. */
        int endIn(String text) {
            int from = text.indexOf(label);
            Matcher found = from < 0 ? null : matcher(text);
            return found != null && found.find(from) ? found.end() : -1;
        }
    }

    public Wording(Kind kind, String start) {
        this(kind, start, null);
    }

    public Wording(Kind kind, String start, @Nullable Pattern form) {
        this(kind, start, form, List.of(), List.of());
    }

    /** {@code settings} are separated by spaces. */
    public static Wording arguments(String start, @Nullable Pattern form, String settings) {
        return new Wording(Kind.ARGUMENTS, start, form, List.of(settings.split(" ", -1)), List.of());
    }

    /** This wording, of which the number after each of these labels is read too. */
    public Wording withNumbers(String... labels) {
        List<Field> all = new ArrayList<>(fields);
        for (String label : labels) {
            all.add(new Field(label, "(?<![A-Za-z_])" + Pattern.quote(label) + NUMBER));
        }
        return new Wording(kind, start, form, settings, all);
    }

    /** This wording, of which the first match of each of these expressions is read too. */
    public Wording withFields(String... expressions) {
        List<Field> all = new ArrayList<>(fields);
        for (String expression : expressions) {
            all.add(new Field("", expression));
        }
        return new Wording(kind, start, form, settings, all);
    }

    /** The index after its start and its form if they stand at {@code index}, and otherwise -1. */
    int end(String text, int index) {
        if (!text.startsWith(start, index)) {
            return -1;
        }
        Matcher found = form == null ? null : form.matcher(text).region(index, text.length());
        return found == null ? index + start.length() : found.lookingAt() ? found.end() : -1;
    }
}
