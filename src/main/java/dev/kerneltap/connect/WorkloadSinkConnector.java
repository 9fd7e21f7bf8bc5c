package dev.kerneltap.connect;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.sink.SinkConnector;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one deduplicated JSONL file for each definition or unmatched API, from {@code workloads.unique}. */
public final class WorkloadSinkConnector extends SinkConnector {
    private static final Logger LOG = LoggerFactory.getLogger(WorkloadSinkConnector.class);

    private Map<String, String> settings = Map.of();

    @Override
    public void start(Map<String, String> settings) {
        this.settings = settings;
        WorkloadSinkConfig.warnings(settings).forEach(warning -> LOG.warn("Starting, but {}", warning));
    }

    @Override
    public Class<? extends Task> taskClass() {
        return WorkloadSinkTask.class;
    }

    /** Always one task: a file's lines come from every partition, and a folder has one writer. */
    @Override
    public List<Map<String, String>> taskConfigs(int maxTasks) {
        return List.of(settings);
    }

    @Override
    public void stop() {}

    @Override
    public ConfigDef config() {
        return WorkloadSinkConfig.definition();
    }

    @Override
    public Config validate(Map<String, String> settings) {
        Config config = super.validate(settings);
        WorkloadSinkConfig.frameworkFaults(settings).forEach(config.configValues()::add);
        WorkloadSinkConfig.warnings(settings).forEach(warning -> LOG.warn("In the validated settings, {}", warning));
        return config;
    }

    @Override
    public String version() {
        return release();
    }

    static String release() {
        return Objects.requireNonNullElse(
                WorkloadSinkConnector.class.getPackage().getImplementationVersion(), "0");
    }
}
