# The Collector's contrib distribution, 0.122 or later:
#   otelcol-contrib --config opentelemetry.yaml --feature-gates=stanza.synchronousLogEmitter
# Without that gate, which no setting in this file can turn on, one batch of lines can overtake another.
extensions:
  file_storage:
    directory: /var/lib/otelcol

receivers:
  filelog:
    # A folder for each server, with its API logs and its own log.
    include: ["/var/log/flashinfer/*/*.log"]
    # resource: {labels.cluster: east}
    start_at: beginning
    storage: file_storage
    include_file_path: true
    include_file_record_offset: true
    preserve_leading_whitespaces: true
    preserve_trailing_whitespaces: true
    # The Collector knows a file by its first bytes, and ranks log the same ones but for times and addresses.
    fingerprint_size: 64KiB
    # Never send half of a line that is still being written.
    force_flush_period: 0s
    retry_on_failure:
      enabled: true
      max_elapsed_time: 0s
    operators:
      # The exporter derives a record's key from the resource.
      - type: copy
        from: attributes["log.file.path"]
        to: resource["log.file.path"]

processors:
  resourcedetection:
    # Adds host.name.
    detectors: [system]
    system: {hostname_sources: [os]}

exporters:
  kafka:
    brokers: ["kafka:9092"]
    logs:
      topic: kerneltap.logs
      encoding: otlp_json
    # With no key, a file's lines are scattered over partitions and cannot be joined again.
    partition_logs_by_resource_attributes: true
    producer:
      required_acks: -1
      compression: lz4
      allow_auto_topic_creation: false
    retry_on_failure:
      max_elapsed_time: 0s
    sending_queue:
      # More than one would reorder batches.
      num_consumers: 1
      block_on_overflow: true
      storage: file_storage
    # tls: {insecure: false}
    # auth:
    #   sasl: {mechanism: SCRAM-SHA-512, username: "${env:KAFKA_USERNAME}", password: "${env:KAFKA_PASSWORD}"}

service:
  extensions: [file_storage]
  pipelines:
    logs:
      receivers: [filelog]
      processors: [resourcedetection]
      exporters: [kafka]
