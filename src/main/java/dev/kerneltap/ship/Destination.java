package dev.kerneltap.ship;

import dev.kerneltap.failure.Failure;
import java.util.Map;
import java.util.function.Function;

/**
 * Where logs and definitions are published.
 *
 * @param producerSettings for an idempotent producer of bytes
 * @param explain turns what a Kafka client threw into a sentence
 */
public record Destination(
        Map<String, Object> producerSettings,
        String logsTopic,
        String definitionsTopic,
        Function<Throwable, Failure> explain) {

    /** Leaves out the settings, which may hold secrets. */
    @Override
    public String toString() {
        return logsTopic + " and " + definitionsTopic;
    }
}
