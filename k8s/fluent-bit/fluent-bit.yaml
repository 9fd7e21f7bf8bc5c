# Fluent Bit 4.1 or later: fluent-bit --config fluent-bit.yaml
service:
  # One read is under way at a time (see mem_buf_limit), so they must follow each other quickly.
  flush: 0.05
  # The pause after each read would be logged as a warning.
  log_level: error

pipeline:
  inputs:
    - name: tail
      tag: flashinfer.*
      # A folder for each server, with its API logs and its own log.
      path: /var/log/flashinfer/*/*.log
      path_key: path
      offset_key: offset
      read_from_head: true
      refresh_interval: 5
      db: /var/lib/fluent-bit/kerneltap.db
      # By default, one line above 32 KB ends the reading of its file.
      buffer_chunk_size: 1M
      buffer_max_size: 1M
      skip_long_lines: true
      # Pause after each read until librdkafka has taken it. When its queue is full, further reads would be retried at
      # random times, and so out of order. While Kafka is down, this also leaves the lines in their files.
      mem_buf_limit: 1

  filters:
    - name: modify
      match: flashinfer.*
      add:
        - host ${HOSTNAME}
        # - server NAME

  outputs:
    - name: kafka
      match: flashinfer.*
      brokers: kafka:9092
      topics: kerneltap.logs
      format: json
      # With no key, a file's lines are scattered over partitions and cannot be joined again.
      message_key_field: path
      retry_limit: no_limits
      queue_full_retries: 0
      # A full queue costs a second's wait. What is in the queue is lost if Fluent Bit is killed.
      rdkafka.queue.buffering.max.messages: 250000
      rdkafka.enable.idempotence: true
      rdkafka.message.timeout.ms: 0
      rdkafka.compression.codec: lz4
      # rdkafka.security.protocol: SASL_SSL
      # rdkafka.sasl.mechanism: SCRAM-SHA-512
      # rdkafka.sasl.username: ${KAFKA_USERNAME}
      # rdkafka.sasl.password: ${KAFKA_PASSWORD}
