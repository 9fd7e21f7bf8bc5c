package dev.kerneltap.event;

import org.jspecify.annotations.Nullable;

/**
 * Where and when something was logged.
 *
 * @param log the log's key, as text
 * @param process the prefix that names the writer, if the lines had one
 * @param loggedAt the time in the call's header, as milliseconds since 1970-01-01T00:00 on the writer's local clock
 */
public record Origin(
        String callId,
        String log,
        @Nullable String path,
        @Nullable String process,
        long line,
        @Nullable Long loggedAt) {}
