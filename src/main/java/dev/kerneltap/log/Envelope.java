package dev.kerneltap.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JSON that Docker, Fluent Bit, Vector, Filebeat or OpenTelemetry puts around a line. */
final class Envelope {
    private static final JsonFactory JSON = new JsonFactory();

    private byte @Nullable [] text;
    private @Nullable String path;
    private @Nullable String stream;
    private @Nullable List<Delivery> batch;
    private long offset = Delivery.NO_OFFSET;
    private boolean partial;
    private boolean textIsLog;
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
            return json.nextToken() == null && (envelope.text != null || envelope.batch != null) ? envelope : null;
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
            } else if (token == JsonToken.VALUE_NUMBER_INT && name.equals("offset")) {
                offset = json.getLongValue();
            } else if (token == JsonToken.START_OBJECT && name.equals("log")) {
                filebeatPosition(json);
            } else if (token == JsonToken.START_ARRAY && name.equals("resourceLogs")) {
                batch = new ArrayList<>();
                OtlpJson.read(json, batch);
            } else {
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
            case "path", "file" -> path = json.getText();
            case "stream" -> stream = json.getText();
            case "logtag", "_p" -> partial = json.getText().equals("P");
            default -> {}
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
        return textIsLog && stream != null && path == null && offset < 0 && !partial && fields <= 4;
    }

    boolean stderr() {
        return "stderr".equals(stream);
    }

    byte[] text() {
        return text == null ? new byte[0] : text;
    }

    List<Delivery> deliveries() {
        return batch != null ? batch : List.of(Delivery.shipped(path, offset, text(), stream, partial));
    }
}
