package dev.kerneltap.definition;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads small JSON documents into maps, lists, strings, numbers and booleans, with members in their written order.
 * It stands on Jackson's streaming parser alone, because loading databind takes longer than converting a small log.
 */
public final class Json {
    private static final int MAX_DEPTH = 64;
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
            .build();

    private Json() {}

    /** Parses one document in UTF-8, UTF-16 or UTF-32. An integer that fits is a {@link Long}. */
    public static @Nullable Object parse(byte[] bytes) throws InvalidJsonException {
        try (JsonParser parser = FACTORY.createParser(bytes)) {
            if (parser.nextToken() == null) {
                throw new InvalidJsonException("it is empty");
            }
            Object document = value(parser);
            if (parser.nextToken() != null) {
                throw new InvalidJsonException("more follows its JSON value" + at(parser.currentTokenLocation()));
            }
            return document;
        } catch (JsonProcessingException e) {
            String cause = String.valueOf(e.getOriginalMessage()).split(" \\((start|for \\w+ start|from)|\n", 2)[0];
            throw new InvalidJsonException("it is not valid JSON" + at(e.getLocation()) + " (" + cause + ")");
        } catch (IOException e) {
            throw new InvalidJsonException("it is not text in UTF-8 or UTF-16");
        }
    }

    /** {@code value} as an object, which is empty if the value is null. {@code what} names it in the error. */
    @SuppressWarnings("unchecked") // parse() makes no other kind of map
    public static Map<String, @Nullable Object> object(@Nullable Object value, String what)
            throws InvalidJsonException {
        if (value == null) {
            return new LinkedHashMap<>();
        }
        if (value instanceof Map<?, ?>) {
            return (Map<String, @Nullable Object>) value;
        }
        throw new InvalidJsonException(what + " must be an object");
    }

    /** {@code value} as a list of strings, which is empty if the value is null. */
    public static List<String> strings(@Nullable Object value, String what) throws InvalidJsonException {
        if (value == null) {
            return List.of();
        }
        if (!(value instanceof List<?> items)) {
            throw new InvalidJsonException(what + " must be a list of strings");
        }
        List<String> strings = new ArrayList<>(items.size());
        for (Object item : items) {
            strings.add(string(item, "each item of " + what));
        }
        return List.copyOf(strings);
    }

    public static String string(@Nullable Object value, String what) throws InvalidJsonException {
        if (value instanceof String string) {
            return string;
        }
        throw new InvalidJsonException(what + " must be a string");
    }

    private static @Nullable Object value(JsonParser parser) throws IOException, InvalidJsonException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> members(parser);
            case START_ARRAY -> items(parser);
            case VALUE_STRING -> parser.getText();
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            case VALUE_NUMBER_FLOAT -> parser.getDoubleValue();
            case VALUE_NUMBER_INT ->
                parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                        ? (Object) parser.getBigIntegerValue()
                        : (Object) parser.getLongValue();
            default -> null;
        };
    }

    private static Map<String, @Nullable Object> members(JsonParser parser) throws IOException, InvalidJsonException {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            if (members.containsKey(name)) {
                throw new InvalidJsonException("\"" + name + "\" is given twice" + at(parser.currentTokenLocation()));
            }
            parser.nextToken();
            members.put(name, value(parser));
        }
        return members;
    }

    private static List<@Nullable Object> items(JsonParser parser) throws IOException, InvalidJsonException {
        List<@Nullable Object> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            items.add(value(parser));
        }
        return items;
    }

    private static String at(@Nullable JsonLocation location) {
        return location == null ? "" : " at line " + location.getLineNr();
    }
}
