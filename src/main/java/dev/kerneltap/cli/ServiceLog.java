package dev.kerneltap.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import org.jspecify.annotations.Nullable;

/** Kafka's own warnings, which the operators of {@code run} and {@code sink} get unless they have chosen a level. */
final class ServiceLog {
    private static final String LEVEL = "org.slf4j.simpleLogger.defaultLogLevel";

    /** Standard error while the warnings are held back, and otherwise null. */
    private static @Nullable PrintStream held;

    private ServiceLog() {}

    /** Turns them on, but holds them back until {@link #begin}: a refusal at start has one sentence of its own. */
    static void prepare() {
        if (System.getenv().getOrDefault("KERNELTAP_LOG_LEVEL", "").isEmpty() && System.getProperty(LEVEL) == null) {
            System.setProperty(LEVEL, "warn");
            // It warns of every retry, and back-to-back transactions are retried as a matter of course.
            System.getProperties()
                    .putIfAbsent(
                            "org.slf4j.simpleLogger.log.org.apache.kafka.clients.producer.internals.Sender", "error");
            // A logger keeps its first level, but looks System.err up for each message. Commands have their own writer.
            held = System.err;
            System.setErr(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
        }
    }

    /** The cluster has accepted this process, or the command has ended. */
    static void begin() {
        if (held != null) {
            System.setErr(held);
            held = null;
        }
    }
}
