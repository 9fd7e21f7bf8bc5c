package dev.kerneltap.streams;

import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.WindowStore;

/** The content of stores as text. A line is a store's name, a window or {@code -}, and a key and a value in Base64. */
record StoreDump(
        Map<String, KeyValueStore<Bytes, byte[]>> keyValueStores,
        Map<String, WindowStore<Bytes, byte[]>> windowStores) {
    List<String> lines() {
        List<String> lines = new ArrayList<>();
        keyValueStores.forEach((name, store) -> {
            try (KeyValueIterator<Bytes, byte[]> all = store.all()) {
                all.forEachRemaining(entry -> lines.add(line(name, "-", entry.key, entry.value)));
            }
        });
        windowStores.forEach((name, store) -> {
            try (KeyValueIterator<Windowed<Bytes>, byte[]> all = store.all()) {
                all.forEachRemaining(
                        entry -> lines.add(line(name, "" + entry.key.window().start(), entry.key.key(), entry.value)));
            }
        });
        return lines;
    }

    void replaceWith(List<String> lines) {
        lines().forEach(line -> put(line, false));
        lines.forEach(line -> put(line, true));
    }

    private static String line(String store, String window, Bytes key, byte[] value) {
        Base64.Encoder text = Base64.getEncoder();
        return String.join(" ", store, window, text.encodeToString(key.get()), text.encodeToString(value));
    }

    private void put(String line, boolean keep) {
        String[] fields = line.split(" ", -1);
        Bytes key = Bytes.wrap(Base64.getDecoder().decode(fields[2]));
        byte[] value = keep ? Base64.getDecoder().decode(fields[3]) : null;
        if (fields[1].equals("-")) {
            keyValueStores.get(fields[0]).put(key, value);
        } else {
            windowStores.get(fields[0]).put(key, value, Long.parseLong(fields[1]));
        }
    }
}
