package dev.kerneltap.benchreport;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The numeric rows of one {@code Serving Benchmark Result} table, by their labels in lower case. */
record ConsoleBlock(Map<String, Double> rows) {
    static final ConsoleBlock NONE = new ConsoleBlock(Map.of());

    private static final String TITLE = "serving benchmark result";
    private static final Pattern COLOUR = Pattern.compile("\\e\\[[0-9;?]*[A-Za-z]");
    private static final Pattern NUMBER = Pattern.compile("[-+]?\\d+(\\.\\d*)?(e[-+]?\\d+)?");
    private static final Pattern RULE = Pattern.compile("={3,}");

    /** The value under the first of these labels that the table has, or NaN. */
    double get(String... labels) {
        for (String label : labels) {
            Double value = rows.get(label.toLowerCase(Locale.ROOT));
            if (value != null) {
                return value;
            }
        }
        return Double.NaN;
    }

    /** The tables in a log. One with no closing rule is left out, and the line of its title goes to {@code cutOff}. */
    static List<ConsoleBlock> parse(String log, IntConsumer cutOff) {
        List<String> lines = COLOUR.matcher(log)
                .replaceAll("")
                .toLowerCase(Locale.ROOT)
                .replace('\u00a0', ' ')
                .lines()
                .toList();
        List<ConsoleBlock> blocks = new ArrayList<>();
        for (int title = 0; title < lines.size(); title++) {
            if (!lines.get(title).contains(TITLE)) {
                continue;
            }
            Pattern prefix = prefixLike(lines.get(title));
            Map<String, Double> rows = new HashMap<>();
            boolean closed = false;
            for (int i = title + 1; !closed && i < lines.size() && !lines.get(i).contains(TITLE); i++) {
                String row = withoutPrefix(lines.get(i), prefix);
                closed = RULE.matcher(row).matches();
                int colon = row.lastIndexOf(':');
                String value = row.substring(colon + 1).strip();
                if (colon > 0 && NUMBER.matcher(value).matches()) {
                    rows.putIfAbsent(row.substring(0, colon).strip(), Double.valueOf(value));
                }
            }
            if (closed) {
                blocks.add(new ConsoleBlock(rows));
            } else {
                cutOff.accept(title + 1);
            }
        }
        return blocks;
    }

    /** Matches what a launcher or a CI runner put before the title, with any other digits in its clock. */
    private static Pattern prefixLike(String title) {
        int end = title.indexOf(TITLE);
        while (end > 0 && (title.charAt(end - 1) == '=' || title.charAt(end - 1) == ' ')) {
            end--;
        }
        return Pattern.compile(Pattern.compile("\\d+")
                .splitAsStream(title.substring(0, Math.min(end, 500)) + " ")
                .map(text -> Pattern.quote(text.stripTrailing()) + "\\s*+")
                .collect(Collectors.joining("\\d++")));
    }

    private static String withoutPrefix(String line, Pattern prefix) {
        Matcher found = prefix.matcher(line);
        // No label holds a bracket, and both progress bars and logging prefixes end in one.
        return line.substring(Math.max(found.lookingAt() ? found.end() : 0, line.lastIndexOf(']') + 1))
                .strip();
    }
}
