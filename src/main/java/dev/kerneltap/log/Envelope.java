package dev.kerneltap.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.kerneltap.internals.io.LabelText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The JSON that Docker, Fluent Bit, Vector, Filebeat, OpenTelemetry or a log store's export puts around a line. */
final class Envelope {
    /** The field of kerneltap's own record, for a piece of a file in an archive. */
    static final String PIECE = "kerneltap.bytes";

    private static final JsonFactory JSON = new JsonFactory();
    private static final int MAX_SENDER_FIELDS = 4 * LabelText.MOST;
    private static final int MAX_FIELD_NAME = 256;

    private byte @Nullable [] text;
    private byte @Nullable [] piece;
    private @Nullable String path;
    private @Nullable String stream;
    private @Nullable List<Delivery> batch;
    private Map<String, String> sender = Map.of();
    private long offset = Delivery.NO_OFFSET;
    private boolean partial;
    private boolean textIsLog;
    private boolean ofPython;
    private int fields;

    private Envelope() {}

    /** The envelope in these bytes, or null if they are not one and so are a line in their own right. */
    static @Nullable Envelope parse(byte[] bytes, int from, int to) {
        // A zero byte would have the parser guess at UTF-16.
        if (to - from < 8 || bytes[from] != '{' || bytes[from + 1] == 0) {
            return null;
        }
        Envelope envelope = new Envelope();
        try (JsonParser json = JSON.createParser(bytes, from, to - from)) {
            json.nextToken();
            envelope.read(json);
            boolean holdsLines = envelope.text != null || envelope.batch != null || envelope.piece != null;
            return holdsLines && json.nextToken() == null ? envelope : null;
        } catch (IOException notJson) {
            return null;
        }
    }

    private void read(JsonParser json) throws IOException {
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            JsonToken token = json.nextToken();
            fields++;
            if (token == JsonToken.VALUE_STRING) {
                readString(name, json);
            } else if (token == JsonToken.START_OBJECT) {
                readObject(name, json);
            } else if (token == JsonToken.VALUE_NUMBER_INT && name.equals("offset")) {
                offset = json.getLongValue();
            } else if (token == JsonToken.START_ARRAY && name.equals("resourceLogs")) {
                batch = new ArrayList<>();
                OtlpJson.read(json, batch);
            } else {
                ofPython |= token == JsonToken.VALUE_NUMBER_INT && name.equals("process");
                json.skipChildren();
            }
        }
    }

    private void readString(String name, JsonParser json) throws IOException {
        switch (name) {
            case "log" -> {
                text = json.getText().getBytes(UTF_8);
                textIsLog = true;
            }
            case "message" -> text = textIsLog ? text : json.getText().getBytes(UTF_8);
            // The journal's and Loki's.
            case "MESSAGE", "line" ->
                text = text != null ? text : json.getText().getBytes(UTF_8);
            case PIECE -> piece = json.getBinaryValue();
            case "path", "file" -> path = json.getText();
            case "stream" -> stream = json.getText();
            case "logtag", "_p" -> partial = json.getText().equals("P");
            case "asctime", "levelname", "processName", "vllm_process_name" -> ofPython = true;
            default -> readSender(name, json);
        }
    }

    private void readObject(String name, JsonParser json) throws IOException {
        switch (name) {
            case "log" -> filebeatPosition(json);
            // Elasticsearch's hit.
            case "_source" -> read(json);
            case "kubernetes", "kubernetes_labels", "container", "host", "labels", "fields" -> readSender(name, json);
            default -> json.skipChildren();
        }
    }

    private void readSender(String name, JsonParser json) throws IOException {
        if (json.currentToken() == JsonToken.START_OBJECT && name.length() < MAX_FIELD_NAME) {
            for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
                json.nextToken();
                readSender(name + "." + field, json);
            }
        } else if (json.currentToken().isStructStart()) {
            json.skipChildren();
        } else if (json.currentToken() != JsonToken.VALUE_NULL
                && sender.size() < MAX_SENDER_FIELDS
                && SenderFields.isTold(name)) {
            sender = sender.isEmpty() ? new HashMap<>() : sender;
            sender.put(name, SenderFields.bounded(json.getText()));
        }
    }

    private void filebeatPosition(JsonParser json) throws IOException {
        for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
            JsonToken token = json.nextToken();
            if (token == JsonToken.VALUE_NUMBER_INT && field.equals("offset")) {
                offset = json.getLongValue();
            } else if (token == JsonToken.VALUE_STRING && field.equals("path")) {
                path = json.getText();
            } else if (token == JsonToken.START_OBJECT && field.equals("file")) {
                filebeatPosition(json);
            } else {
                json.skipChildren();
            }
        }
    }

    /** Docker's own record has {@code log}, {@code stream}, {@code time} and at most {@code attrs}. */
    boolean isDockerRecord() {
        return textIsLog && stream != null && path == null && offset < 0 && !partial && fields <= 4 && sender.isEmpty();
    }

    /** Whether a server's own JSON logger wrote it. Its other fields are then part of the line. */
    boolean isServersOwn() {
        return ofPython && !textIsLog && offset < 0 && path == null;
    }

    boolean stderr() {
        return "stderr".equals(stream);
    }

    byte[] text() {
        return text == null ? new byte[0] : text;
    }

    List<Delivery> deliveries() {
        if (batch != null) {
            return batch;
        }
        return List.of(
                piece != null
                        ? Delivery.piece(path, piece)
                        : Delivery.shipped(path, offset, text(), stream, partial, Sender.ofFields(sender)));
    }
}
