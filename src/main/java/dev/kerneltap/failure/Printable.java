package dev.kerneltap.failure;

/** Makes text from a log safe to show on a terminal or to put on one line of a message. */
public final class Printable {
    private Printable() {}

    /** The text with control and formatting characters written as escapes. */
    public static String of(String text) {
        return of(text, Integer.MAX_VALUE);
    }

    /** As {@link #of(String)}, cut after {@code limit} characters. */
    public static String of(String text, int limit) {
        StringBuilder shown = new StringBuilder();
        text.codePoints().limit(limit).forEach(c -> {
            if (Character.isISOControl(c) || Character.getType(c) == Character.FORMAT) {
                shown.append(String.format(c < 0x100 ? "\\x%02x" : "\\u%04x", c));
            } else {
                shown.appendCodePoint(c);
            }
        });
        return text.codePointCount(0, text.length()) > limit ? shown + "..." : shown.toString();
    }
}
