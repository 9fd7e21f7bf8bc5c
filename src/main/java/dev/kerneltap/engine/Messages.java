package dev.kerneltap.engine;

import dev.kerneltap.engine.Engines.Occurrence;
import dev.kerneltap.log.Line;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The one reader of a server's lines, which cuts each into its messages. A line has several when a progress bar redraws,
 * when a line ending was lost, or when it is JSON.
 *
 * <p>Servers log prompts, and a prompt can quote any message. So a message counts only directly behind the logger's own
 * prefix, or where no logger's prefix and no opening quote precedes it. After any other message the line is left unread.
 */
public final class Messages {
    private static final Pattern COLOUR = Pattern.compile("\\e\\[[0-9;?]*[A-Za-z]");
    private static final Pattern PROCESS = Pattern.compile("[( ](pid=\\d{1,10}(?:, ip=[^ )]{1,64})?)\\)");

    /** A store's record can hold a container's, which can hold a JSON logger's. */
    private static final int MOST_NESTED = 3;

    private final Line line;
    private final String writer;
    private final BiConsumer<JsonFields, List<Message>> reader;

    private Messages(String writer, Line line, BiConsumer<JsonFields, List<Message>> reader) {
        this.line = line;
        this.writer = writer;
        this.reader = reader;
    }

    public static void split(String writer, Line line, Consumer<Message> reader) {
        splitByPart(writer, line, (fields, messages) -> messages.forEach(reader));
    }

    /**
     * What may leave the node of a line that is not in an API block: the messages that are read, and of a server's
     * arguments only the allowed ones. It reads as the line does, and is no longer. Null if nothing in the line is read.
     */
    public static @Nullable String allowed(Line line) {
        return AllowedText.of(line);
    }

    /** Whether a field of a JSON log's record, in the object {@code parent}, can say who printed its message, or when. */
    public static boolean describesMessage(String parent, String field) {
        return JsonFields.isRead(parent, field);
    }

    /** Passes on the messages of each JSON record, and of each part between carriage returns, that has any. */
    static void splitByPart(String writer, Line line, BiConsumer<JsonFields, List<Message>> reader) {
        if (Engines.mayHaveMessage(line)) {
            new Messages(writer, line, reader).unwrap(line.text(), JsonFields.NONE, line.terminated(), 0);
        }
    }

    /** The text without what can hide a wording. */
    static String plain(String text) {
        String colourless =
                text.indexOf('\033') < 0 ? text : COLOUR.matcher(text).replaceAll("");
        return replace(colourless, '\u00a0', ' ');
    }

    /** Nearly every line has none, and Java seeks with vector instructions only in {@code indexOf}. */
    private static String replace(String text, char old, char replacement) {
        return text.indexOf(old) < 0 ? text : text.replace(old, replacement);
    }

    private void unwrap(String text, JsonFields fields, boolean ended, int depth) {
        String[] parts = replace(plain(text), '\r', '\n').split("\n", -1);
        for (int i = 0; i < parts.length; i++) {
            String rest = parts[i];
            int json = rest.indexOf(JsonRecords.START);
            if (json >= 0 && depth < MOST_NESTED && isBeforeRecord(rest.substring(0, json), depth)) {
                rest = rest.substring(
                        JsonRecords.read(rest, fields, (message, own) -> unwrap(message, own, true, depth + 1)));
            }
            boolean whole = ended || i < parts.length - 1;
            // An export can have a whole line in double quotes, but in JSON they are around a value that was not a
            // message.
            cut(rest, fields, whole, depth > 0 || (json >= 0 && whole) ? "'\"" : "'");
        }
    }

    /** JSON within a message is what the server is logging, such as a request, and not a record of its log. */
    private static boolean isBeforeRecord(String text, int depth) {
        return !Engines.hasWording(text) && Lead.loggerPrefixIn(text) < 0 && (depth == 0 || !text.contains("="));
    }

    private void cut(String text, JsonFields fields, boolean ended, String quotes) {
        List<Occurrence> found = wordingsIn(text, quotes);
        List<Message> messages = new ArrayList<>();
        // A block's times end in their unit, which shows that they are whole.
        for (Occurrence label : found) {
            if (isOfBlock(label) && messages.isEmpty()) {
                messages.add(message(label, text, ended || text.endsWith(" ms"), lead(text, fields), fields, ""));
            }
        }
        found.removeIf(Messages::isOfBlock);
        String names = null;
        for (int i = 0; i < found.size(); i++) {
            Occurrence own = found.get(i);
            if (names == null && own.wording().kind().isPaired()) {
                names = lead(text.substring(0, found.get(0).start()), fields).foreignNames();
            }
            boolean last = i == found.size() - 1;
            String body = text.substring(
                    own.start(), last ? text.length() : found.get(i + 1).start());
            Lead lead = lead(text.substring(i == 0 ? 0 : found.get(i - 1).start(), own.start()), fields);
            messages.add(message(own, body, ended || !last, lead, fields, Objects.requireNonNullElse(names, "")));
        }
        if (!messages.isEmpty()) {
            reader.accept(fields, messages);
        }
    }

    /** Those before the first quote, and before the first message that is of no wording. */
    private static List<Occurrence> wordingsIn(String text, String quotes) {
        List<Occurrence> found = new ArrayList<>();
        int previous = 0;
        for (int at = wordingOrQuote(text, 0);
                at < text.length() - 1 && !opensQuote(text, at, quotes);
                at = wordingOrQuote(text, at + 1)) {
            Occurrence next = Engines.wordingAt(text, at);
            if (next == null) {
                continue;
            }
            if (!isOfBlock(next) && !Lead.endsBeforeMessage(text.substring(previous, at))) {
                break;
            }
            found.add(next);
            if (next.wording().kind() == Wording.Kind.ARGUMENTS) {
                break;
            }
            previous = isOfBlock(next) ? previous : at;
            at = next.end() - 1;
        }
        return found;
    }

    /** Skips the characters that start neither, which are nearly all. */
    private static int wordingOrQuote(String text, int from) {
        int at = from;
        for (char own = at < text.length() ? text.charAt(at) : 0; at < text.length() - 1; at++) {
            char next = text.charAt(at + 1);
            if (own == '\'' || own == '"' || Engines.mayStartWording(own, next)) {
                break;
            }
            own = next;
        }
        return at;
    }

    private static boolean isOfBlock(Occurrence occurrence) {
        return occurrence.wording().kind() == Wording.Kind.BLOCK;
    }

    private static boolean opensQuote(String text, int at, String quotes) {
        return quotes.indexOf(text.charAt(at)) >= 0 && (at == 0 || !Character.isLetterOrDigit(text.charAt(at - 1)));
    }

    private Lead lead(String text, JsonFields fields) {
        return fields.values().isEmpty()
                ? new Lead(line.prefix(), text, "")
                : new Lead(line.prefix() + fields.time() + " ", text, fields.ranks());
    }

    private Message message(Occurrence known, String text, boolean whole, Lead lead, JsonFields fields, String names) {
        String own = fields.values().isEmpty() ? writer : fields.writer(writer);
        // A process's prefix is still in the text if anything unknown stood before it.
        MatchResult process = lead.text().contains("pid=") ? Lead.last(PROCESS, lead.text()) : null;
        own = process == null ? own : (Identity.withoutProcess(own) + " " + process.group(1)).strip();
        return new Message(known.engine(), known.wording(), own, line.number(), text, whole, lead, names);
    }
}
