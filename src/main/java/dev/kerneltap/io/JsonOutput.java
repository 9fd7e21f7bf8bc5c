package dev.kerneltap.io;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.core.util.Separators.Spacing;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Prints JSON spaced as Python's {@code json.dump} spaces it. */
public final class JsonOutput {
    private static final JsonFactory STREAMED = JsonFactory.builder()
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET, StreamWriteFeature.AUTO_CLOSE_CONTENT)
            .build();
    private static final JsonFactory ASCII = JsonFactory.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE)
            .build();

    /** A value that is JSON already, such as a logged number whose digits must not change. */
    public interface Verbatim {
        String text();
    }

    private JsonOutput() {}

    /**
     * Indented UTF-8, with null for NaN and the infinities. Closing the generator flushes it, and neither closes
     * {@code out} nor ends what is open.
     */
    public static JsonGenerator to(OutputStream out) throws IOException {
        return new JsonGeneratorDelegate(STREAMED.createGenerator(out).setPrettyPrinter(layout(true)), false) {
            @Override
            public void writeNumber(double number) throws IOException {
                if (Double.isFinite(number)) {
                    super.writeNumber(number);
                } else {
                    writeNull();
                }
            }
        };
    }

    /** An object of the given names and values, in that order. A member whose value is null is left out. */
    public static Map<String, @Nullable Object> object(@Nullable Object... namesAndValues) {
        Map<String, @Nullable Object> object = objectWithNulls(namesAndValues);
        object.values().removeIf(Objects::isNull);
        return object;
    }

    /** An object of the given names and values, in that order. */
    public static Map<String, @Nullable Object> objectWithNulls(@Nullable Object... namesAndValues) {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            object.put(String.valueOf(namesAndValues[i]), namesAndValues[i + 1]);
        }
        return object;
    }

    /** A tree as indented ASCII text with a newline. {@link #write} says what it may hold. */
    public static String indented(Object tree) {
        return text(tree, true);
    }

    /** A tree as one line of ASCII text with a newline. */
    public static String line(Object tree) {
        return text(tree, false);
    }

    /** Writes each item's tree as its {@link #line}. */
    public static <T> void lines(List<T> items, Function<T, Object> tree, Writer out) throws IOException {
        try (JsonGenerator json = ASCII.createGenerator(out).disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)) {
            json.setPrettyPrinter(layout(false));
            for (T item : items) {
                write(tree.apply(item), UnaryOperator.identity(), json);
                json.writeRaw('\n');
            }
        }
    }

    private static String text(Object tree, boolean indented) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = ASCII.createGenerator(text)) {
            write(tree, UnaryOperator.identity(), json.setPrettyPrinter(layout(indented)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text + "\n";
    }

    /**
     * Writes a tree with no use of databind, which is slow to load.
     *
     * @param plain makes of each value a map, a collection, a string, a number, a boolean, or a {@link Verbatim}
     */
    public static void write(@Nullable Object tree, UnaryOperator<Object> plain, JsonGenerator json)
            throws IOException {
        Object value = tree == null ? null : plain.apply(tree);
        if (value instanceof Map<?, ?> members) {
            json.writeStartObject();
            for (Map.Entry<?, ?> member : members.entrySet()) {
                json.writeFieldName(String.valueOf(member.getKey()));
                write(member.getValue(), plain, json);
            }
            json.writeEndObject();
        } else if (value instanceof Collection<?> items) {
            json.writeStartArray();
            for (Object item : items) {
                write(item, plain, json);
            }
            json.writeEndArray();
        } else if (value instanceof Verbatim verbatim) {
            json.writeRawValue(verbatim.text());
        } else {
            json.writeObject(value);
        }
    }

    private static DefaultPrettyPrinter layout(boolean indented) {
        Spacing afterComma = indented ? Spacing.NONE : Spacing.AFTER;
        DefaultPrettyPrinter.Indenter indenter =
                indented ? new DefaultIndenter("  ", "\n") : DefaultPrettyPrinter.NopIndenter.instance;
        return new DefaultPrettyPrinter(Separators.createDefaultInstance()
                        .withRootSeparator("")
                        .withObjectFieldValueSpacing(Spacing.AFTER)
                        .withObjectEntrySpacing(afterComma)
                        .withArrayValueSpacing(afterComma)
                        .withObjectEmptySeparator("")
                        .withArrayEmptySeparator(""))
                .withObjectIndenter(indenter)
                .withArrayIndenter(indenter);
    }
}
