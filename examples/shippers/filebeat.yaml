# Filebeat 8 or 9: filebeat -c filebeat.yaml
filebeat.inputs:
  - type: filestream
    id: flashinfer
    # A folder for each server, with its API logs and its own log.
    paths: ["/var/log/flashinfer/*/*.log"]
    # fields: {labels: {cluster: east}}
    # Filebeat 9 knows a file by its first KiB, which is FlashInfer's banner and can be the same for every rank.
    file_identity.native: ~
    prospector.scanner.fingerprint.enabled: false

processors:
  - include_fields:
      fields: [message, log.file.path, log.offset, host.name, fields]

output.kafka:
  hosts: ["kafka:9092"]
  version: "2.1.0"
  topic: kerneltap.logs
  # With no key, a file's lines are scattered over partitions and cannot be joined again.
  key: "%{[log.file.path]}"
  partition.hash:
    reachable_only: false
  required_acks: -1
  compression: lz4
  # ssl.enabled: true
  # sasl.mechanism: SCRAM-SHA-512
  # username: ${KAFKA_USERNAME}
  # password: ${KAFKA_PASSWORD}
