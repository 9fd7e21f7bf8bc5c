package dev.kerneltap.engine;

import static java.util.Objects.requireNonNull;

import dev.kerneltap.io.Ascii;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One message of a server's log, whose fields are found by their labels. A field is null if it is absent, unreadable,
 * or may have been cut short.
 *
 * @param text from its first word on
 * @param whole false if the log ends within it
 * @param foreignNames those before the line's first message, which stand before them all
 */
public record Message(
        Engine engine,
        Wording wording,
        String writer,
        long line,
        String text,
        boolean whole,
        Lead lead,
        String foreignNames) {
    /** More ranks than a server has, which keeps their products within an int. */
    public static final int MAX_RANKS = 1024;

    /** Sums of counts this long cannot overflow. */
    private static final int MOST_DIGITS = 14;

    private static final int MOST_SIZES = 1024;

    /** A quoted value, a list of numbers or a bare value, each bounded, and with its end if that is there. */
    private static final String VALUE = "('[^']{0,256}'?|\"[^\"]{0,256}\"?|\\[[\\d, ]{0,16384}]?|[^,)}]{0,256})";

    private static final Pattern SETTING = Pattern.compile("(?:(?<=[( ])\\w++=|'\\w++': )" + VALUE);
    private static final Pattern QUOTES = Pattern.compile("^['\"]|['\"]$");
    private static final Pattern SIZE = Pattern.compile(" *[1-9]\\d{0,8} *");
    private static final Pattern DECIMAL =
            Pattern.compile("[ \\t]*+(-?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d++)?)[ \\t]*+");

    Identity identity() {
        return Identity.of(writer + " " + foreignNames);
    }

    /** The groups of its wording's {@link Wording#form}. */
    public MatchResult form() {
        return requireNonNull(wording.form())
                .matcher(text)
                .results()
                .findFirst()
                .orElseThrow();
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

    public @Nullable Long integer(String label) {
        int from = after(label);
        while (charAt(from) == ' ' || charAt(from) == '\t') {
            from++;
        }
        int digits = charAt(from) == '-' ? from + 1 : from;
        int to = digits;
        while (isDigit(to)) {
            to++;
        }
        boolean ends = (whole || to < text.length()) && !(charAt(to) == '.' && isDigit(to + 1));
        return ends && to > digits && to - digits <= MOST_DIGITS ? Long.parseLong(text, from, to, 10) : null;
    }

    /** The number in {@code 256 context tokens}. */
    public @Nullable Long integerBefore(String label) {
        int to = text.indexOf(label);
        int from = to;
        while (isDigit(from - 1)) {
            from--;
        }
        return to > from && to - from <= MOST_DIGITS ? Long.parseLong(text, from, to, 10) : null;
    }

    /** The number after {@code label}, if {@code unit} follows it. Insisting on a unit refuses a line that was cut. */
    public @Nullable Double decimal(String label, String unit) {
        return decimalAt(after(label), unit, false);
    }

    /** The number between the message's last {@code =} and its end. */
    @Nullable
    Double lastAssigned() {
        int equals = text.lastIndexOf('=');
        return decimalAt(equals < 0 ? -1 : equals + 1, "", true);
    }

    private @Nullable Double decimalAt(int index, String unit, boolean last) {
        Matcher number = index < 0 ? null : DECIMAL.matcher(text).region(index, text.length());
        if (number == null
                || !number.lookingAt()
                || !text.startsWith(unit, number.end())
                || (last && number.end() < text.length())) {
            return null;
        }
        double value = Double.parseDouble(number.group(1));
        // No measurement is this large, and what is derived from a smaller one stays finite.
        return Math.abs(value) < 1e100 ? value : null;
    }

    /** The sizes in a setting that is a list of them, ascending; empty if there is no whole list. */
    public List<Integer> sizes(String name) {
        return parseSizes(setting(name));
    }

    /** The same for a text that starts with the list. */
    public static List<Integer> parseSizes(String text) {
        int end = text.startsWith("[") ? text.indexOf(']') : -1;
        List<String> items =
                end < 0 ? List.of() : List.of(text.substring(1, end).split(",", -1));
        return items.size() <= MOST_SIZES && items.stream().allMatch(SIZE.asMatchPredicate())
                ? items.stream()
                        .map(item -> Integer.valueOf(item.strip()))
                        .distinct()
                        .sorted()
                        .toList()
                : List.of();
    }

    /** The value of a setting that is printed as {@code name=value} or {@code 'name': value}; empty if it is None or absent. */
    public String setting(String name) {
        MatchResult found = findSetting(name);
        String value = found == null
                ? ""
                : QUOTES.matcher(withoutPassword(found.group(1))).replaceAll("");
        return value.equals("None") ? "" : value;
    }

    /** The first occurrence of a setting, with its value as printed in group 1. */
    @Nullable
    MatchResult findSetting(String name) {
        if (wording.kind() == Wording.Kind.ARGUMENTS && !wording.settings().contains(name)) {
            throw new IllegalArgumentException(name + " is not among the settings that are shipped");
        }
        Matcher setting = SETTING.matcher(text).useTransparentBounds(true);
        for (int at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
            int start = charAt(at - 1) == '\'' ? at - 1 : at;
            int next = charAt(at + name.length());
            if ((next == '=' || next == '\'')
                    && setting.region(start, text.length()).lookingAt()) {
                return setting;
            }
        }
        return null;
    }

    /** A model can be named by an address with a login in it. */
    static String withoutPassword(String value) {
        return value.contains("://")
                ? value.replaceFirst("://[^/]*@", "://").replaceFirst("(://[^?]*)\\?[^'\"]*", "$1")
                : value;
    }

    /** A setting that is a positive number, or else {@code otherwise}. */
    public int count(String name, int otherwise) {
        String value = setting(name);
        return SIZE.matcher(value).matches() ? Integer.parseInt(value.strip()) : otherwise;
    }

    /** A setting that counts ranks, nodes or groups of them; 1 if it is absent. */
    public int ranks(String name) {
        return Math.min(MAX_RANKS, count(name, 1));
    }

    public boolean isOn(String name) {
        return setting(name).equals("True");
    }

    private boolean isDigit(int index) {
        return Ascii.isDigit(charAt(index));
    }

    private int charAt(int index) {
        return index >= 0 && index < text.length() ? text.charAt(index) : 0;
    }
}
