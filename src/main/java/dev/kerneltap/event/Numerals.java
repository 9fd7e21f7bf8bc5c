package dev.kerneltap.event;

import dev.kerneltap.avro.Numeral;

/** Logged numbers as Avro values: a {@code long} where that loses nothing, and otherwise a {@link Numeral}. */
final class Numerals {
    private Numerals() {}

    static String text(Object avro) {
        return avro instanceof Numeral numeral ? numeral.getText() : avro.toString();
    }
}
