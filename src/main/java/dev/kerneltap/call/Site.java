package dev.kerneltap.call;

import org.jspecify.annotations.Nullable;

/**
 * Where in its log a call or a rejected piece stands.
 *
 * @param ordinal counts the calls and rejections of one log in the order in which they start
 * @param writer the process, or empty if the log names none
 * @param line the number of the header's line, or of the line at fault
 * @param loggedAt the header's time as milliseconds from 1970-01-01T00:00 in the writer's own zone
 */
public record Site(
        long ordinal, String writer, long line, @Nullable Long loggedAt) {}
