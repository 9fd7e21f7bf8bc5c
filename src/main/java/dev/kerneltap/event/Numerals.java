package dev.kerneltap.event;

import dev.kerneltap.avro.Numeral;
import dev.kerneltap.call.Value;
import java.util.OptionalLong;

/** Logged numbers as Avro values: a {@code long} where that loses nothing, and otherwise a {@link Numeral}. */
final class Numerals {
    private Numerals() {}

    static Object toAvro(String text) {
        OptionalLong integer = new Value.Numeric(text).integer();
        if (integer.isPresent() && Long.toString(integer.getAsLong()).equals(text)) {
            return integer.getAsLong();
        }
        return new Numeral(Double.parseDouble(text), text);
    }

    static String text(Object avro) {
        return avro instanceof Numeral numeral ? numeral.getText() : avro.toString();
    }
}
