package dev.kerneltap.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.avro.Schema;

/**
 * Every form that a topic's schema has had in a release, one a line in {@code released-schemas.jsonl}. A value in
 * single-object encoding names its schema by fingerprint alone, so this list is what keeps old values readable.
 */
final class ReleasedSchemas {
    private ReleasedSchemas() {}

    static List<Schema> of(EventTopic topic) {
        try (InputStream lines = requireNonNull(ReleasedSchemas.class.getResourceAsStream("released-schemas.jsonl"))) {
            return new String(lines.readAllBytes(), UTF_8)
                    .lines()
                    .map(line -> new Schema.Parser().parse(line))
                    .filter(released ->
                            released.getFullName().equals(topic.schema().getFullName()))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
