package dev.kerneltap.streams;

import dev.kerneltap.event.EventTopic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.TopicConfig;

/**
 * What one topic must look like.
 *
 * @param required the settings that kerneltap is wrong without, which an existing topic is held to
 * @param ordered whether all of the topic's records must be in one order, and so in one partition
 */
record TopicLayout(String name, List<Requirement> required, boolean ordered) {
    private static final long TOMBSTONE_MILLIS = Duration.ofDays(30).toMillis();

    private static final Requirement APPEND_TIME = Requirement.exactly(
            TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG,
            "LogAppendTime",
            "one shipper's wrong clock could erase other logs' state");
    private static final Requirement HISTORY = Requirement.exactly(
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_DELETE,
            "compaction would keep only each log's last record");
    private static final Requirement TABLE = Requirement.exactly(
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_COMPACT,
            "records that are still current would expire");
    private static final Requirement LONG_TOMBSTONES = new Requirement(
            TopicConfig.DELETE_RETENTION_MS_CONFIG,
            Long.toString(TOMBSTONE_MILLIS),
            found -> Long.parseLong(found) >= TOMBSTONE_MILLIS,
            "a sink that was down could miss a deletion");

    /** {@code otherwise} says what would go wrong with a value that is not accepted. */
    record Requirement(String setting, String value, Predicate<String> accepts, String otherwise) {
        static Requirement exactly(String setting, String value, String otherwise) {
            return new Requirement(setting, value, value::equals, otherwise);
        }
    }

    static List<TopicLayout> all(TopicNames names) {
        List<TopicLayout> layouts = new ArrayList<>();
        layouts.add(new TopicLayout(names.logs(), List.of(APPEND_TIME, HISTORY), false));
        layouts.add(new TopicLayout(names.definitions(), List.of(TABLE), true));
        for (EventTopic topic : EventTopic.values()) {
            List<Requirement> required = topic == EventTopic.UNIQUE
                    ? List.of(TABLE, LONG_TOMBSTONES)
                    : List.of(topic.compacted() ? TABLE : HISTORY);
            layouts.add(new TopicLayout(names.of(topic), required, false));
        }
        return layouts;
    }

    NewTopic toNewTopic(int partitions, short replication) {
        Map<String, String> settings = new TreeMap<>();
        required.forEach(requirement -> settings.put(requirement.setting(), requirement.value()));
        settings.put(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Integer.toString(Cluster.MAX_RECORD_BYTES));
        if (required.contains(TABLE)) {
            // The open segment is never compacted, and these topics are read whole.
            settings.put(TopicConfig.SEGMENT_BYTES_CONFIG, Integer.toString(64 << 20));
        }
        if (ordered) {
            // Anyone may publish a definition, and the broker's clock keeps compaction from waiting on theirs.
            settings.put(APPEND_TIME.setting(), APPEND_TIME.value());
        }
        return new NewTopic(name, ordered ? 1 : partitions, replication).configs(settings);
    }
}
