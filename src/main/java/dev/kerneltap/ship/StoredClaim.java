package dev.kerneltap.ship;

import dev.kerneltap.failure.Failure;
import dev.kerneltap.state.StoredFormat;
import java.util.UUID;

/**
 * One record of the {@code placements} topic. Its key is the name with a suffix of its own, so compaction keeps them all.
 * Its text is {@code 1 TOPIC_ID VALUE}, and a value starts with a number.
 *
 * @param topicId the logs topic for which alone it counts
 */
record StoredClaim(String name, String topicId, String value) {
    private static final StoredFormat FORMAT = new StoredFormat("claim", 1);

    static StoredClaim read(String topic, String key, String text) {
        String[] fields = text.split(" ", 3);
        if (fields[0].matches("\\d{1,9}")) {
            FORMAT.requireReadable(Integer.parseInt(fields[0]), "the topic " + topic);
        }
        if (!key.contains("#") || !text.matches("(?s)\\d+ \\S+ \\d{1,9}( .+)?")) {
            throw Failure.of("the topic " + topic + " has a record for this host that this kerneltap cannot read;"
                    + " only kerneltap may write to it");
        }
        return new StoredClaim(key.substring(0, key.lastIndexOf('#')), fields[1], fields[2]);
    }

    String newKey() {
        return name + "#" + UUID.randomUUID();
    }

    String text() {
        return FORMAT.latest() + " " + topicId + " " + value;
    }
}
