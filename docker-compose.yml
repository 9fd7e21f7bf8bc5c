# The sample server's logs through Kafka, a Schema Registry, the application and the sink, with the page at
# http://localhost:8080/:
#   docker compose up --build --detach
#   docker compose cp sink:/var/lib/kerneltap/workloads .
# Nothing here authenticates, so the ports are published on loopback only.
name: kerneltap

x-kerneltap: &kerneltap
  build: .
  restart: unless-stopped
  read_only: true
  # RocksDB and the compression codecs unpack their native libraries here.
  tmpfs: ["/tmp:exec,mode=1777"]
  stop_grace_period: 45s
  environment:
    KERNELTAP_BOOTSTRAP_SERVER: kafka:19092
    KERNELTAP_SCHEMA_REGISTRY: http://schema-registry:8081
  depends_on:
    kafka: {condition: service_healthy}
    schema-registry: {condition: service_healthy}

services:
  kafka:
    image: apache/kafka:4.1.0
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://localhost:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:19092"]
      interval: 10s
      timeout: 15s
      retries: 12

  schema-registry:
    image: confluentinc/cp-schema-registry:8.0.0
    ports: ["127.0.0.1:8081:8081"]
    depends_on:
      kafka: {condition: service_healthy}
    environment:
      SCHEMA_REGISTRY_HOST_NAME: schema-registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: PLAINTEXT://kafka:19092
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/8081"]
      interval: 5s
      retries: 24

  capture:
    <<: *kerneltap
    command: [run, --state-dir=/var/lib/kerneltap/state, --metrics-host=0.0.0.0, --metrics-port=9464]
    ports: ["127.0.0.1:9464:9464"]
    volumes: ["capture:/var/lib/kerneltap"]

  sink:
    <<: *kerneltap
    # The host name is part of the sink's consumer group, so it must outlive the container.
    hostname: sink
    command: [sink, --output-dir=/var/lib/kerneltap/workloads]
    volumes: ["sink:/var/lib/kerneltap"]

  view:
    <<: *kerneltap
    command: [view, --http-host=0.0.0.0, --http-port=8080]
    ports: ["127.0.0.1:8080:8080"]

  ship:
    <<: *kerneltap
    # The host name is part of a log's key, so it must outlive the container.
    hostname: ship
    command:
      - ship
      # A server's folder: its API logs and its own log.
      - --log-file=/sample/sample-server
      - --label=cluster=compose
      - --trace-dir=/sample/definitions
      - --position-file=/var/lib/kerneltap/positions
    volumes: ["ship:/var/lib/kerneltap", "./examples/graphs:/sample:ro"]

volumes:
  kafka:
  capture:
  sink:
  ship:
