package dev.kerneltap.engine;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Streams JSON in the layout of Python's {@code json.dump(indent=2)}. */
final class IndentedJson {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT)
            .build();

    private IndentedJson() {}

    /** Closing the generator flushes it, and neither closes {@code out} nor ends what is open. */
    static JsonGenerator to(OutputStream out) throws IOException {
        DefaultIndenter indenter = new DefaultIndenter("  ", "\n");
        return FACTORY.createGenerator(out)
                .setPrettyPrinter(new DefaultPrettyPrinter(Separators.createDefaultInstance()
                                .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                                .withArrayEmptySeparator(""))
                        .withObjectIndenter(indenter)
                        .withArrayIndenter(indenter));
    }

    /** Writes a field that is null if the number is, or if it is NaN. */
    static void number(JsonGenerator json, String name, @Nullable Number value) throws IOException {
        if (value == null || Double.isNaN(value.doubleValue())) {
            json.writeNullField(name);
        } else if (value instanceof Double) {
            json.writeNumberField(name, value.doubleValue());
        } else {
            json.writeNumberField(name, value.longValue());
        }
    }
}
