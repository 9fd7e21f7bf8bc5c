package dev.kerneltap.engine;

import dev.kerneltap.engine.Message.Kind;
import dev.kerneltap.log.Line;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Cuts one line into its messages. It has several when a progress bar redraws, when a line ending was lost, or when it
 * is JSON. A message that the end of the file may have cut short is reported and left out.
 */
final class Messages {
    private static final Pattern COLOUR = Pattern.compile("\\e\\[[0-9;?]*[A-Za-z]");
    private static final Pattern PROCESS = Pattern.compile("[( ](pid=\\d{1,10}(?:, ip=[^ )]{1,64})?)\\)");

    /** A store's record can hold a container's, which can hold a JSON logger's. */
    private static final int MOST_NESTED = 3;

    private final long number;
    private final String prefix;
    private final String writer;
    private final Consumer<Message> reader;
    private final EngineReceiver faults;

    private Messages(String writer, Line line, Consumer<Message> reader, EngineReceiver faults) {
        this.number = line.number();
        this.prefix = line.prefix();
        this.writer = writer;
        this.reader = reader;
        this.faults = faults;
    }

    /** {@code labels} are those of {@code line}. */
    static void split(String writer, Line line, int labels, Consumer<Message> reader, EngineReceiver faults) {
        Messages messages = new Messages(writer, line, reader, faults);
        String text = line.text();
        if (Label.HIDDEN.in(labels) || text.indexOf('\r') >= 0 || text.contains(JsonRecords.START)) {
            messages.unwrap(text, JsonFields.NONE, line.terminated(), 0);
        } else {
            messages.cut(text, labels, JsonFields.NONE, line.terminated());
        }
    }

    /** The text without what can hide a label. */
    static String plain(String text) {
        return COLOUR.matcher(text).replaceAll("").replace('\u00a0', ' ');
    }

    private void unwrap(String text, JsonFields fields, boolean ended, int depth) {
        String[] parts = plain(text).split("[\r\n]", -1);
        for (int i = 0; i < parts.length; i++) {
            String rest = parts[i];
            int json = rest.indexOf(JsonRecords.START);
            if (json >= 0 && depth < MOST_NESTED && Label.find(rest.substring(0, json)) == 0) {
                rest = rest.substring(
                        JsonRecords.read(rest, fields, (message, own) -> unwrap(message, own, true, depth + 1)));
            }
            cut(rest, Label.find(rest), fields, ended || i < parts.length - 1);
        }
    }

    private void cut(String text, int labels, JsonFields fields, boolean ended) {
        String known = fields.values().isEmpty() ? writer : fields.writer(writer);
        String before = fields.values().isEmpty() ? prefix : prefix + fields.time() + " ";
        String ranks = fields.values().isEmpty() ? "" : fields.ranks();
        if (Kind.BLOCK.isIn(labels)) {
            Lead lead = new Lead(before, text, ranks);
            // A block's times end in their unit, which shows that they are whole.
            take(
                    new Message(Kind.BLOCK, writerOf(known, lead), number, text, labels, lead, ""),
                    ended || text.endsWith(" ms"));
        }
        NavigableMap<Integer, Kind> starts = Kind.startsIn(text, labels);
        boolean paired = Kind.THROUGHPUT.isIn(labels) || Kind.SPEC_DECODING.isIn(labels);
        String foreignNames = null;
        int previous = 0;
        for (Map.Entry<Integer, Kind> start : starts.entrySet()) {
            Lead lead = new Lead(before, text.substring(previous, start.getKey()), ranks);
            if (foreignNames == null) {
                foreignNames = paired ? lead.foreignNames() : "";
            }
            Integer next = starts.higherKey(start.getKey());
            String body = text.substring(start.getKey(), next == null ? text.length() : next);
            take(
                    new Message(start.getValue(), writerOf(known, lead), number, body, labels, lead, foreignNames),
                    ended || next != null);
            previous = start.getKey();
        }
    }

    private void take(Message message, boolean whole) {
        if (whole) {
            reader.accept(message);
        } else {
            faults.fragment(
                    number, message.writer, "the log ends in it with no line ending, so a number may be cut short");
        }
    }

    /** A process's prefix is still in the text if anything unknown stood before it. */
    private static String writerOf(String known, Lead lead) {
        String process = null;
        if (lead.text().contains("pid=")) {
            for (Matcher found = PROCESS.matcher(lead.text()); found.find(); ) {
                process = found.group(1);
            }
        }
        return process == null ? known : (Identity.withoutProcess(known) + " " + process).strip();
    }
}
