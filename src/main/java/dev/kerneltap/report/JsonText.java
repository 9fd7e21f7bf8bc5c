package dev.kerneltap.report;

import com.fasterxml.jackson.core.io.SerializedString;
import dev.kerneltap.internals.io.JsonOutput;
import dev.kerneltap.workload.Input;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes maps, lists, strings, numbers and booleans as ASCII JSON, spaced as Python spaces it, with a newline. */
public final class JsonText {
    private JsonText() {}

    /** An object of the given names and values, in that order. A member whose value is null is left out. */
    public static Map<String, @Nullable Object> object(@Nullable Object... namesAndValues) {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            if (namesAndValues[i + 1] != null) {
                object.put(String.valueOf(namesAndValues[i]), namesAndValues[i + 1]);
            }
        }
        return object;
    }

    public static String indented(Object tree) {
        return JsonOutput.text(tree, true, JsonText::plain);
    }

    public static String line(Object tree) {
        return JsonOutput.text(tree, false, JsonText::plain);
    }

    private static Object plain(Object value) {
        return value instanceof Input.Numeric logged ? new SerializedString(logged.text()) : value;
    }
}
