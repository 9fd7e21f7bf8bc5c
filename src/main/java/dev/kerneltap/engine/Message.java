package dev.kerneltap.engine;

import dev.kerneltap.log.Ascii;
import dev.kerneltap.log.Line;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text of one log message, whose fields are found by their labels. A field that is absent or unreadable is null. */
final class Message {
    static final int AGGREGATED = -1;

    /** Sums of counts this long cannot overflow. */
    private static final int MOST_DIGITS = 14;

    private static final int MOST_ENGINE_DIGITS = 4;
    private static final Pattern CLOCK =
            Pattern.compile("(?<!\\d)(?:\\d{4}-)?\\d\\d-\\d\\d[ T]\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d{1,9})?");

    final String writer;
    final String text;
    private final Line line;

    /** Valid only as long as {@code line} is. */
    Message(String writer, Line line, String text) {
        this.writer = writer;
        this.line = line;
        this.text = text;
    }

    long line() {
        return line.number();
    }

    /** The index after {@code label}, where that is not the end of a longer word; -1 if it is nowhere. */
    int after(String label) {
        for (int at = text.indexOf(label); at >= 0; at = text.indexOf(label, at + 1)) {
            int before = charAt(at - 1);
            if (before != '_' && !(before < 128 && Character.isLetter(before))) {
                return at + label.length();
            }
        }
        return -1;
    }

    @Nullable
    Long integer(String label) {
        int from = after(label);
        if (from < 0) {
            return null;
        }
        from = afterBlanks(from);
        int digits = charAt(from) == '-' ? from + 1 : from;
        int to = afterDigits(digits);
        boolean whole = !(charAt(to) == '.' && isDigit(to + 1));
        return whole && to > digits && to - digits <= MOST_DIGITS ? Long.parseLong(text, from, to, 10) : null;
    }

    /** The number in {@code 256 context tokens}. */
    @Nullable
    Long integerBefore(String label) {
        int to = text.indexOf(label);
        int from = to;
        while (isDigit(from - 1)) {
            from--;
        }
        return to > from && to - from <= MOST_DIGITS ? Long.parseLong(text, from, to, 10) : null;
    }

    /** The number after {@code label}, if {@code unit} follows it. Insisting on a unit refuses a line that was cut. */
    @Nullable
    Double decimal(String label, String unit) {
        return decimalAt(after(label), unit, false);
    }

    /** The number between the message's last {@code =} and its end. */
    @Nullable
    Double lastAssigned() {
        int equals = text.lastIndexOf('=');
        return decimalAt(equals < 0 ? -1 : equals + 1, "", true);
    }

    private @Nullable Double decimalAt(int index, String unit, boolean last) {
        if (index < 0) {
            return null;
        }
        int from = afterBlanks(index);
        int digits = charAt(from) == '-' ? from + 1 : from;
        int to = afterDigits(digits);
        if (charAt(to) == '.' && (to > digits || isDigit(to + 1))) {
            to = afterDigits(to + 1);
        }
        if (to == digits) {
            return null;
        }
        int exponent = charAt(to + 1) == '-' || charAt(to + 1) == '+' ? to + 2 : to + 1;
        if ((charAt(to) == 'e' || charAt(to) == 'E') && isDigit(exponent)) {
            to = afterDigits(exponent);
        }
        int rest = afterBlanks(to);
        if (!text.startsWith(unit, rest) || (last && rest < text.length())) {
            return null;
        }
        double value = Double.parseDouble(text.substring(from, to));
        // No measurement is this large, and what is derived from a smaller one stays finite.
        return Math.abs(value) < 1e100 ? value : null;
    }

    /** The engine that is named before {@code index}: by {@code Engine 003:}, or else by a tag such as {@code DP3}. */
    int engine(int index) {
        String lead = text.substring(0, index);
        if (lead.contains(" Engines Aggregated:")) {
            return AGGREGATED;
        }
        int engine = lastNumbered(lead, "Engine ");
        engine = engine >= 0 ? engine : lastNumbered(lead, "DP");
        return engine >= 0 ? engine : Math.max(0, lastNumbered(line.prefix(), "DP"));
    }

    private static int lastNumbered(String lead, String tag) {
        for (int at = lead.lastIndexOf(tag); at >= 0; at = lead.lastIndexOf(tag, at - 1)) {
            int from = at + tag.length();
            int to = from;
            while (to < lead.length() && Ascii.isDigit(lead.charAt(to))) {
                to++;
            }
            // SGLang's MOE_DP is a rank within one engine.
            boolean word = (at == 0 || !Character.isLetter(lead.charAt(at - 1))) && !lead.startsWith("MOE_", at - 4);
            if (word && to > from && to - from <= MOST_ENGINE_DIGITS) {
                return Integer.parseInt(lead, from, to, 10);
            }
        }
        return -1;
    }

    /** The last date and time before {@code index}. Earlier ones were added by whatever collected the log. */
    @Nullable
    String clock(int index) {
        String clock = lastClock(text.substring(0, index));
        return clock != null ? clock : lastClock(line.prefix());
    }

    private static @Nullable String lastClock(String lead) {
        String clock = null;
        for (Matcher found = CLOCK.matcher(lead); found.find(); ) {
            clock = found.group();
        }
        return clock;
    }

    private int afterBlanks(int from) {
        int at = from;
        while (charAt(at) == ' ' || charAt(at) == '\t') {
            at++;
        }
        return at;
    }

    private int afterDigits(int from) {
        int at = from;
        while (isDigit(at)) {
            at++;
        }
        return at;
    }

    private boolean isDigit(int index) {
        return Ascii.isDigit(charAt(index));
    }

    private int charAt(int index) {
        return index >= 0 && index < text.length() ? text.charAt(index) : 0;
    }
}
