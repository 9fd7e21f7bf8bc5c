package dev.kerneltap.definition;

/** Makes text from a definition or a log safe to show: nothing in it can drive a terminal or reorder a line. */
public final class Printable {
    private Printable() {}

    /** {@code text} with its control, format and unpaired characters written as escapes. */
    public static String of(String text) {
        StringBuilder shown = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); ) {
            int point = text.codePointAt(i);
            i += Character.charCount(point);
            switch (Character.getType(point)) {
                case Character.CONTROL,
                        Character.FORMAT,
                        Character.SURROGATE,
                        Character.LINE_SEPARATOR,
                        Character.PARAGRAPH_SEPARATOR -> shown.append(String.format("\\u%04x", point));
                default -> shown.appendCodePoint(point);
            }
        }
        return shown.toString();
    }
}
