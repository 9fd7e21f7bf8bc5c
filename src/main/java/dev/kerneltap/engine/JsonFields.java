package dev.kerneltap.engine;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the other fields of a JSON log's record say of its message: who printed it, with which ranks, and when. */
record JsonFields(Map<Field, String> values) {
    static final JsonFields NONE = new JsonFields(Map.of());

    private static final int LONGEST_VALUE = 256;
    private static final Pattern BETWEEN_WORDS = Pattern.compile("[^a-z0-9]+");
    private static final DateTimeFormatter UTC =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'").withZone(ZoneOffset.UTC);

    /** Each with its shortest name, and with how loggers and log stores end its name, in lower case, with nested names joined by underscores. */
    enum Field {
        HOST("host", "host|host_?name|instance"),
        NAMESPACE("namespace", "namespace(_name)?"),
        POD("pod", "pod|pod_?name"),
        CONTAINER("container", "container|container_?name"),
        CONTAINER_ID("containerid", "container_?id"),
        FILE("file", "path|file|file_?name|log_?stream(_?name)?"),
        PID("pid", "pid|process|process_?id"),
        TITLE("rank", "process_?name|rank|prefix"),
        DATA_RANK("dp", "dp|dp_?rank|data_parallel_rank|engine(_id|_idx|_index)?"),
        STAGE("pp", "pp|pp_?rank|pipeline_parallel_rank"),
        OWN_TIME("created", "asctime|created"),
        TIME("ts", "time|timestamp|ts|date");

        final String shortest;
        private final Pattern ending;

        Field(String shortest, String names) {
            this.shortest = shortest;
            ending = Pattern.compile("(?:^|_)(?:" + names + ")$");
        }
    }

    /** These and the fields of {@code object}, which win. Its arrays hold other records, and are not looked into. */
    JsonFields with(JsonNode object) {
        Map<Field, String> all = new EnumMap<>(Field.class);
        all.putAll(values);
        collect("", object, all);
        return new JsonFields(all);
    }

    private static void collect(String parent, JsonNode object, Map<Field, String> found) {
        object.forEachEntry((key, value) -> {
            String name = normalised(key);
            if (value.isObject()) {
                // A pod's labels are its owner's words, in which a name means anything.
                if (!name.endsWith("annotations") && !(parent.equals("kubernetes") && name.endsWith("labels"))) {
                    collect(name, value, found);
                }
                return;
            }
            String text = value.isNumber() || value.isTextual() ? value.asText() : "";
            // Python's loggers name the source file, which differs between the lines of one process.
            if (!text.isEmpty() && text.length() <= LONGEST_VALUE && !text.endsWith(".py")) {
                for (Field field : Field.values()) {
                    if (field.ending.matcher(parent + "_" + name).find() && fits(field, name, text)) {
                        found.put(field, text);
                    }
                }
            }
        });
    }

    static boolean isRead(String parent, String key) {
        String name = normalised(parent + "_" + key);
        return Stream.of(Field.values())
                .anyMatch(field -> field.ending.matcher(name).find());
    }

    private static String normalised(String key) {
        return BETWEEN_WORDS.matcher(key.toLowerCase(Locale.ROOT)).replaceAll("_");
    }

    private static boolean fits(Field field, String name, String text) {
        return switch (field) {
            case PID, DATA_RANK, STAGE -> text.chars().allMatch(Character::isDigit);
            // Not an ingestion_time, nor any other that is only called a time.
            case TIME, OWN_TIME -> name.lastIndexOf('_') <= 0;
            default -> true;
        };
    }

    /** {@code outer}, narrowed to this record's pod and process. */
    String writer(String outer) {
        String origin =
                List.of(Field.HOST, Field.NAMESPACE, Field.POD, Field.CONTAINER, Field.CONTAINER_ID, Field.FILE)
                        .stream()
                        .filter(values::containsKey)
                        .map(values::get)
                        .collect(Collectors.joining("/"));
        return ((outer + " " + origin).strip() + tagged(" pid=", Field.PID)).strip();
    }

    String ranks() {
        return tagged("DP", Field.DATA_RANK) + tagged(" PP", Field.STAGE) + tagged(" ", Field.TITLE);
    }

    /** The time as printed, or in UTC where it is a count of seconds or their fractions since 1970. Or empty. */
    String time() {
        String time = values.getOrDefault(Field.OWN_TIME, values.getOrDefault(Field.TIME, ""));
        if (time.isEmpty()
                || !time.matches("\\d[\\d.]{8,24}(E\\d\\d?)?")
                || time.indexOf('.') != time.lastIndexOf('.')) {
            return time;
        }
        BigDecimal count = new BigDecimal(time);
        int digits = count.precision() - count.scale();
        return digits >= 10 && digits % 3 == 1
                ? UTC.format(
                        Instant.ofEpochMilli(count.movePointLeft(digits - 13).longValue()))
                : "";
    }

    private String tagged(String tag, Field field) {
        return values.containsKey(field) ? tag + values.get(field) : "";
    }
}
