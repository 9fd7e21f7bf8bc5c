package dev.kerneltap.definition;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A set of definitions, one for each key. Nothing about it depends on the order in which they came. */
public final class Catalog {
    private final Map<String, Definition> byKey = new TreeMap<>();
    private final List<Definition> definitions;
    private final String digest;

    private Catalog(Collection<Definition> given) {
        for (Definition definition : given) {
            Definition copy = byKey.get(definition.key());
            byKey.put(definition.key(), copy == null ? definition : definition.orFuller(copy));
        }
        definitions = List.copyOf(byKey.values());
        digest = new Fingerprint().addAll(byKey.keySet()).hex();
    }

    public static Catalog of(Collection<Definition> definitions) {
        return new Catalog(definitions);
    }

    /** In the order of their keys. */
    public List<Definition> definitions() {
        return definitions;
    }

    public @Nullable Definition get(String key) {
        return byKey.get(key);
    }

    /** Equal for two catalogs that hold the same keys. */
    public String digest() {
        return digest;
    }
}
