package dev.kerneltap.engine;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.kerneltap.io.Ascii;
import dev.kerneltap.log.Line;
import dev.kerneltap.log.Markers;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reduces a line to what kerneltap reads of it, for {@link Messages#allowed}. */
final class AllowedText {
    /** What gives labels in the lines of FlashInfer's banner. */
    private static final Pattern BANNER = Pattern.compile(Markers.VERSION_LINE + "| *GPU 0: [^'\"=]{1,200}$");

    /** No field's label is longer. */
    private static final int LONGEST_LABEL = 40;

    private static final Pattern PROGRESS_BAR = Pattern.compile("^.*%\\|[^]]*]?");
    private static final String PROCESS = "\\([^()]{0,200}pid=\\d[^()]{0,200}\\) ?";
    private static final Pattern NAMES = Pattern.compile(PROCESS + "|\\bEngine \\d+: |\\b\\d+ Engines Aggregated: ");
    private static final String NUMBER = "[ \\t]*-?[\\d.]{1,24}(?:[eE][-+]?\\d{1,3})?";

    /** The labels of a block with their numbers, and what says which process and pipeline stage printed them. */
    private static final Pattern BLOCK_FIELDS = Pattern.compile("\\bm = \\d+, step = \\d+:|(?<![A-Za-z_])(?:"
            + BlockReader.WORDINGS.stream().map(Wording::start).collect(Collectors.joining("|")) + ")" + NUMBER
            + "(?: ?ms)?");

    private static final Pattern BESIDE_BLOCK_FIELDS = Pattern.compile(
            BLOCK_FIELDS + "|=" + NUMBER + " *$|" + PROCESS + "|" + Lead.CLOCK + "(?: [A-Z_]{2,8}\\d{1,9})*]?");

    private static final Pattern UNFINISHED_NAME = Pattern.compile("(?<=, |[({])'?\\w{0,100}(?:':?)?$");

    private AllowedText() {}

    static @Nullable String of(Line line) {
        List<String> parts = new ArrayList<>();
        List<String> withoutFields = new ArrayList<>();
        Messages.splitByPart("", line, (fields, messages) -> {
            String text = of(messages);
            if (!text.isBlank()) {
                parts.add(fields.values().isEmpty() ? text : record(fields, text));
                withoutFields.add((fields.time() + " " + text).stripLeading());
            }
        });
        if (parts.isEmpty()) {
            return banner(line);
        }
        // The records of one document can share fields, which then may not fit into it once for each.
        return Stream.of(parts, withoutFields)
                .map(texts -> String.join("\r", texts))
                .filter(text -> text.getBytes(StandardCharsets.UTF_8).length <= line.length())
                .findFirst()
                .orElse(null);
    }

    private static @Nullable String banner(Line line) {
        Matcher banner = BANNER.matcher(line.text(0, Math.min(line.length(), 256)));
        if (!banner.lookingAt()) {
            return null;
        }
        // The rest of an unfinished line can complete a version's suffix, as in 0.6.7.po.
        boolean mayGoOn = !line.terminated() && banner.hitEnd() && line.length() < 256;
        return mayGoOn ? line.text() : banner.group();
    }

    private static String record(JsonFields fields, String text) {
        StringBuilder json = new StringBuilder("{\"msg\":").append(new TextNode(text));
        fields.values()
                .forEach((field, value) -> json.append(",\"" + field.shortest + "\":")
                        .append(value.matches("0|[1-9]\\d*(?:\\.\\d+)?(?:E\\d+)?") ? value : new TextNode(value)));
        return json.append('}').toString();
    }

    private static String of(List<Message> messages) {
        List<Message> stock = messages.stream()
                .filter(message -> message.wording().kind() != Wording.Kind.BLOCK)
                .toList();
        if (stock.isEmpty()) {
            String block = messages.get(0).text();
            return BLOCK_FIELDS.matcher(block).find() ? blankedAround(BESIDE_BLOCK_FIELDS, block) : "";
        }
        StringBuilder text = new StringBuilder(lead(stock));
        for (int i = 0; i < stock.size(); i++) {
            Message message = stock.get(i);
            if (i < stock.size() - 1) {
                text.append(upToNextPrefix(message));
            } else {
                text.append(
                        message.wording().kind() == Wording.Kind.ARGUMENTS
                                ? arguments(message)
                                : upToForeignText(message));
            }
        }
        return text.toString();
    }

    /** What stands before the server's own prefix stays only where it tells pods apart. */
    private static String lead(List<Message> messages) {
        String lead = messages.get(0).lead().text();
        int own = Lead.loggerPrefixIn(lead);
        boolean afterTime = own >= 0 && Ascii.isDigit(lead.charAt(own));
        if (own < 0
                || afterTime
                || messages.stream()
                        .anyMatch(message -> message.wording().kind().isPaired())) {
            return PROGRESS_BAR.matcher(lead).replaceFirst("");
        }
        return namesIn(lead.substring(0, own)) + lead.substring(own);
    }

    private static String namesIn(String text) {
        return NAMES.matcher(text).results().map(MatchResult::group).collect(Collectors.joining());
    }

    /** A message that is not the last ends in the next one's prefix. One that is not a known logger's stays whole. */
    private static String upToNextPrefix(Message message) {
        String text = message.text();
        int own = Lead.loggerPrefixIn(text);
        if (own < 0 || Ascii.isDigit(text.charAt(own))) {
            return text;
        }
        int read = readTo(message.wording(), text.substring(0, own));
        return text.substring(0, read) + namesIn(text.substring(read, own)) + text.substring(own);
    }

    private static String upToForeignText(Message message) {
        int known = message.wording().end(message.text(), 0);
        String rest = before('"', before('\'', message.text().substring(Math.max(0, known))));
        int next = Lead.loggerPrefixIn(rest);
        String own = message.text().substring(0, Math.max(0, known) + (next < 0 ? rest.length() : next));
        int read = readTo(message.wording(), own);
        boolean mayGoOn = !message.whole() && own.length() == message.text().length();
        return own.substring(0, read) + (mayGoOn ? unfinishedField(message.wording(), own, read) : "");
    }

    private static String before(char quote, String text) {
        int end = text.indexOf(quote);
        return end < 0 ? text : text.substring(0, end);
    }

    /** The index after the last of a message's fields that is read. */
    private static int readTo(Wording wording, String text) {
        int end = Math.max(0, wording.end(text, 0));
        for (Wording.Field field : wording.fields()) {
            end = Math.max(end, field.endIn(text));
        }
        return end;
    }

    /** What to keep after {@code read} of a line that is cut, so that its rest can be joined to it. */
    private static String unfinishedField(Wording wording, String text, int read) {
        for (int at = Math.max(0, text.length() - LONGEST_LABEL); at < text.length(); at++) {
            for (Wording.Field field : wording.fields()) {
                Matcher start = field.matcher(text).region(at, text.length()).useAnchoringBounds(false);
                start.lookingAt();
                if (start.hitEnd()) {
                    return at <= read ? text.substring(read) : " " + text.substring(at);
                }
            }
        }
        return read < text.length() ? " " : "";
    }

    /** A line that is cut keeps its last name or allowed value open, so that its rest can be joined to it. */
    private static String arguments(Message message) {
        String text = message.text();
        StringBuilder kept =
                new StringBuilder(text.substring(0, message.wording().end(text, 0)));
        List<MatchResult> settings = message.wording().settings().stream()
                .map(message::findSetting)
                .filter(Objects::nonNull)
                .sorted(Comparator.comparingInt(MatchResult::start))
                .toList();
        int end = 0;
        for (MatchResult setting : settings) {
            // A setting within another's value is kept with it.
            if (setting.start() >= end) {
                end = setting.end();
                kept.append(' ')
                        .append(Message.withoutPassword(setting.group()))
                        .append(end < text.length() ? "," : "");
            }
        }
        Matcher name = UNFINISHED_NAME
                .matcher(text)
                .region(Math.max(end, text.length() - 110), text.length())
                .useTransparentBounds(true);
        return kept + (!message.whole() && end < text.length() && name.find() ? " " + name.group() : "");
    }

    private static String blankedAround(Pattern kept, String text) {
        StringBuilder blanked = new StringBuilder();
        kept.matcher(text)
                .results()
                .forEach(found -> blanked.append(" ".repeat(found.start() - blanked.length()))
                        .append(found.group()));
        return blanked.toString();
    }
}
