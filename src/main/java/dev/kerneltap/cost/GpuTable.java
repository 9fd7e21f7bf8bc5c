package dev.kerneltap.cost;

import dev.kerneltap.definition.InvalidJsonException;
import dev.kerneltap.definition.Json;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The GPUs whose peaks are known, found by the words of their names, since drivers spell one GPU in many ways. Every
 * word must be accounted for: {@code H800 PCIe}, {@code H20-3e} and a MIG slice are other GPUs than their first word.
 */
public final class GpuTable {
    private static final String BANDWIDTH = "tb_per_second";
    private static final String RATES = "tflops";
    private static final String OPTIONAL = "optional_words";
    private static final double TERA = 1e12;
    private static final Pattern BETWEEN_WORDS = Pattern.compile("[^A-Z0-9]+");

    private record Entry(Gpu gpu, Set<String> optionalWords) {}

    private final Map<Set<String>, Entry> byWords;

    private GpuTable(Map<Set<String>, Entry> byWords) {
        this.byWords = byWords;
    }

    public static GpuTable builtIn() {
        try (InputStream in = Objects.requireNonNull(GpuTable.class.getResourceAsStream("gpus.json"))) {
            return new GpuTable(Map.of()).with(in.readAllBytes());
        } catch (IOException | InvalidJsonException e) {
            throw new IllegalStateException("the built-in table of GPUs is damaged", e);
        }
    }

    /** This table with the entries of {@code json}, each of which replaces one of the same name. */
    public GpuTable with(byte[] json) throws InvalidJsonException {
        Map<Set<String>, Entry> all = new LinkedHashMap<>(byWords);
        for (Map.Entry<String, @Nullable Object> entry :
                Json.object(Json.parse(json), "the table").entrySet()) {
            if (words(entry.getKey()).isEmpty()) {
                throw new InvalidJsonException("\"" + entry.getKey() + "\" is not the name of a GPU");
            }
            Map<String, @Nullable Object> members = Json.object(entry.getValue(), entry.getKey());
            String optional =
                    Json.string(members.getOrDefault(OPTIONAL, ""), "\"" + OPTIONAL + "\" of " + entry.getKey());
            Set<String> spellings = new HashSet<>(words(optional));
            Entry replaced = all.get(words(entry.getKey()));
            spellings.addAll(replaced == null ? Set.of() : replaced.optionalWords());
            all.put(words(entry.getKey()), new Entry(gpu(entry.getKey(), members), spellings));
        }
        return new GpuTable(all);
    }

    /** The entry whose words, with some of its optional ones, are those of {@code name}. Of several, the longest. */
    public @Nullable Gpu find(String name) {
        Set<String> given = words(name);
        Gpu best = null;
        int most = 0;
        for (Map.Entry<Set<String>, Entry> entry : byWords.entrySet()) {
            Set<String> required = entry.getKey();
            Set<String> optional = entry.getValue().optionalWords();
            if (required.size() >= most
                    && given.containsAll(required)
                    && given.stream().allMatch(word -> required.contains(word) || optional.contains(word))) {
                best = entry.getValue().gpu();
                most = required.size();
            }
        }
        return best;
    }

    /** One name for all spellings of a GPU, whether or not its peaks are known. */
    String canonical(String name) {
        Gpu known = find(name);
        return known != null ? known.name() : String.join(" ", words(name));
    }

    public List<String> names() {
        return byWords.values().stream().map(entry -> entry.gpu().name()).toList();
    }

    private static Set<String> words(String name) {
        return BETWEEN_WORDS
                .splitAsStream(name.toUpperCase(Locale.ROOT))
                .filter(word -> !word.isEmpty() && !word.equals("NVIDIA"))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static Gpu gpu(String name, Map<String, @Nullable Object> entry) throws InvalidJsonException {
        Map<String, @Nullable Object> rates = Json.object(entry.get(RATES), "\"" + RATES + "\" of " + name);
        Map<Precision, Double> peaks = new EnumMap<>(Precision.class);
        List<String> unknown = new ArrayList<>(rates.keySet());
        for (Precision precision : Precision.values()) {
            if (unknown.remove(precision.key()) || precision == Precision.FP16) {
                peaks.put(precision, rate(rates, precision.key(), name));
            }
        }
        if (!unknown.isEmpty()) {
            throw new InvalidJsonException(
                    name + " has \"" + unknown.get(0) + "\", which is not one of fp32, fp16, fp8 and fp4");
        }
        return new Gpu(name, rate(entry, BANDWIDTH, name), peaks);
    }

    private static double rate(Map<String, @Nullable Object> members, String member, String gpu)
            throws InvalidJsonException {
        if (members.get(member) instanceof Number rate
                && rate.doubleValue() > 0
                && Double.isFinite(rate.doubleValue() * TERA)) {
            return rate.doubleValue() * TERA;
        }
        throw new InvalidJsonException("\"" + member + "\" of " + gpu + " must be a number above 0");
    }
}
