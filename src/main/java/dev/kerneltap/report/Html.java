package dev.kerneltap.report;

import dev.kerneltap.failure.Printable;

/** Builds a page. Markup and text go in by different doors, and text is always escaped. */
final class Html {
    private final StringBuilder page = new StringBuilder();

    /** Appends {@code markup}, with each {@code {}} replaced by the next value, escaped for text or an attribute. */
    Html add(String markup, Object... values) {
        int from = 0;
        for (Object value : values) {
            int hole = markup.indexOf("{}", from);
            page.append(markup, from, hole);
            escape(Printable.of(value.toString()));
            from = hole + 2;
        }
        page.append(markup, from, markup.length());
        return this;
    }

    @Override
    public String toString() {
        return page.toString();
    }

    private void escape(String text) {
        for (int i = 0; i < text.length(); i++) {
            switch (text.charAt(i)) {
                case '&' -> page.append("&amp;");
                case '<' -> page.append("&lt;");
                case '>' -> page.append("&gt;");
                case '"' -> page.append("&quot;");
                case '\'' -> page.append("&#39;");
                default -> page.append(text.charAt(i));
            }
        }
    }
}
