package dev.kerneltap.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kerneltap.internals.io.LabelText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Who wrote a log, as far as its records say. Every record repeats that, so each distinct sender is worked out once.
 *
 * @param name what keeps apart logs that have one key and one path: the container, or else the host
 */
record Sender(Map<String, String> labels, String name) {
    static final Sender UNKNOWN = new Sender(Map.of(), "");

    private static final String HOST = "host";
    private static final String NAMESPACE = "namespace";
    private static final String POD = "pod";
    private static final String CONTAINER = "container";
    private static final String SERVER = "server";

    /** The fields that give each label, best first, as Fluent Bit, Vector, Filebeat and OpenTelemetry call them. */
    private static final Map<String, List<String>> FIELDS = Map.of(
            NAMESPACE,
            List.of(
                    "kubernetes.namespace_name",
                    "kubernetes.pod_namespace",
                    "kubernetes.namespace",
                    "k8s.namespace.name",
                    "kubernetes_namespace_name",
                    "namespace_name",
                    NAMESPACE),
            POD,
            List.of(
                    "kubernetes.pod_name",
                    "kubernetes.pod.name",
                    "k8s.pod.name",
                    "kubernetes_pod_name",
                    "pod_name",
                    POD),
            CONTAINER,
            List.of(
                    "kubernetes.container_name",
                    "kubernetes.container.name",
                    "k8s.container.name",
                    "kubernetes_container_name",
                    "container_name",
                    "container.name",
                    CONTAINER),
            HOST,
            List.of(
                    "kubernetes.host",
                    "kubernetes.pod_node_name",
                    "kubernetes.node.name",
                    "k8s.node.name",
                    "kubernetes_host",
                    HOST,
                    "host.name",
                    "hostname",
                    "_HOSTNAME"),
            SERVER,
            List.of(SERVER, "fields.server"));

    private static final List<String> POD_LABELS = List.of(
            "kubernetes.labels.", "kubernetes.pod_labels.", "k8s.pod.labels.", "k8s.pod.label.", "kubernetes_labels.");
    private static final List<String> OWN_LABELS = List.of("labels.", "fields.labels.");
    private static final Set<String> NAMED =
            FIELDS.values().stream().flatMap(List::stream).collect(Collectors.toUnmodifiableSet());

    private static final int MAX_VALUE = 600;
    private static final int MAX_HEADER = 64 * 1024;
    private static final int REMEMBERED = 2048;
    private static final Map<Object, Sender> KNOWN = new ConcurrentHashMap<>();

    /** Whether a field says anything of the sender. The names of nested fields are joined by dots. */
    static boolean isTold(String field) {
        return NAMED.contains(field) || after(field, POD_LABELS) != null || after(field, OWN_LABELS) != null;
    }

    /** Cuts a value that is too long for a label, so that what is remembered stays small. It is still too long. */
    static String bounded(String value) {
        return value.substring(0, Math.min(value.length(), MAX_VALUE));
    }

    static Sender ofFields(Map<String, String> fields) {
        return fields.isEmpty() ? UNKNOWN : remembered(fields, () -> named(labelsIn(fields)));
    }

    /** The key of a chunk holds its host and path already, so its sender needs no name. */
    static Sender ofHeader(byte @Nullable [] header) {
        return header == null || header.length > MAX_HEADER
                ? UNKNOWN
                : remembered(new String(header, UTF_8), () -> new Sender(Map.copyOf(LabelText.decode(header)), ""));
    }

    /** This sender of records in a file that {@code outer} shipped. Its labels win, but for the host that it ran on. */
    Sender within(Sender outer) {
        return outer.labels.isEmpty()
                ? this
                : remembered(List.of(this, outer), () -> {
                    Map<String, String> all = new HashMap<>(outer.labels);
                    labels.forEach((key, value) -> {
                        if (key.equals(HOST) || (all.size() < LabelText.MOST && !all.containsKey(key))) {
                            all.put(key, value);
                        }
                    });
                    return new Sender(Map.copyOf(all), name);
                });
    }

    /** Whether {@code path} tells this sender from all others, as that of a container's log does. */
    boolean isNamedIn(String path) {
        String pod = labels.get(POD);
        String namespace = labels.getOrDefault(NAMESPACE, "");
        return pod != null
                && (path.contains("/" + namespace + "_" + pod + "_")
                        || path.contains("/" + pod + "_" + namespace + "_"));
    }

    private static Sender remembered(Object key, Supplier<Sender> make) {
        Sender known = KNOWN.get(key);
        if (known != null) {
            return known;
        }
        if (KNOWN.size() >= REMEMBERED) {
            KNOWN.clear();
        }
        return KNOWN.computeIfAbsent(key, unused -> make.get());
    }

    private static Map<String, String> labelsIn(Map<String, String> fields) {
        Map<String, String> labels = new HashMap<>();
        Map<String, String> sorted = new TreeMap<>(fields);
        sorted.forEach((field, value) -> add(labels, after(field, OWN_LABELS), value));
        FIELDS.forEach((label, names) -> names.forEach(field -> add(labels, label, fields.getOrDefault(field, ""))));
        // Many pods share a pod's label, so one that is called "server" must not make them one server.
        sorted.forEach((field, value) -> {
            String key = after(field, POD_LABELS);
            add(labels, key != null && FIELDS.containsKey(key) ? "pod." + key : key, value);
        });
        return labels;
    }

    private static void add(Map<String, String> labels, @Nullable String key, String value) {
        if (key != null
                && LabelText.isValid(key, value)
                && (FIELDS.containsKey(key) || labels.size() < LabelText.MOST - FIELDS.size())) {
            labels.putIfAbsent(key, value);
        }
    }

    private static Sender named(Map<String, String> labels) {
        String place = labels.containsKey(POD)
                ? labels.getOrDefault(NAMESPACE, "") + "/" + labels.get(POD)
                : labels.getOrDefault(HOST, "");
        return new Sender(
                Map.copyOf(labels), labels.containsKey(CONTAINER) ? place + "/" + labels.get(CONTAINER) : place);
    }

    private static @Nullable String after(String field, List<String> prefixes) {
        for (String prefix : prefixes) {
            if (field.startsWith(prefix)) {
                return field.substring(prefix.length());
            }
        }
        return null;
    }
}
