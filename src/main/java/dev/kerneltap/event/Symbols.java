package dev.kerneltap.event;

import dev.kerneltap.failure.Failure;

/** Carries constants between the core's enums and the schemas', which use the same names. */
final class Symbols {
    private Symbols() {}

    static <T extends Enum<T>> T toAvro(Enum<?> core, Class<T> avro) {
        return Enum.valueOf(avro, core.name());
    }

    static <T extends Enum<T>> T toCore(Enum<?> avro, Class<T> core) {
        if (avro.name().equals("UNKNOWN")) {
            throw unknown(avro);
        }
        return Enum.valueOf(core, avro.name());
    }

    static Failure unknown(Enum<?> avro) {
        return Failure.of("an event has a " + avro.getDeclaringClass().getSimpleName()
                + " that only a newer kerneltap knows; upgrade this one");
    }
}
