# A rig on one machine: three KRaft brokers, Postgres, and the monitoring around them.
#
#   docker compose up --wait
#   ./lagdrill run drills/compose.yaml --yes
#   docker compose down --volumes
#
# Every port is published on loopback only, which is all that guards the fixed password below.
name: lagdrill

x-broker: &broker
  image: apache/kafka:4.1.0
  healthcheck:
    test: [CMD-SHELL, "KAFKA_HEAP_OPTS=-Xmx128m /opt/kafka/bin/kafka-cluster.sh cluster-id --bootstrap-server localhost:9092"]
    interval: 10s
    timeout: 20s
    retries: 12
  ulimits:
    nofile: 100000

x-broker-environment: &broker-environment
  CLUSTER_ID: bGFnZHJpbGwtY29tcG9zZQ
  KAFKA_PROCESS_ROLES: broker,controller
  KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka-1:9093,2@kafka-2:9093,3@kafka-3:9093
  KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
  KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
  KAFKA_LISTENERS: INTERNAL://:9092,CONTROLLER://:9093,HOST://:9094
  KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT,HOST:PLAINTEXT
  KAFKA_LOG_DIRS: /var/lib/kafka/data
  KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
  KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
  KAFKA_HEAP_OPTS: -Xms512m -Xmx1g

services:
  kafka-1:
    <<: *broker
    environment:
      <<: *broker-environment
      KAFKA_NODE_ID: "1"
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka-1:9092,HOST://127.0.0.1:19092
    ports: ["127.0.0.1:19092:9094"]
    volumes: ["kafka-1:/var/lib/kafka/data"]

  kafka-2:
    <<: *broker
    environment:
      <<: *broker-environment
      KAFKA_NODE_ID: "2"
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka-2:9092,HOST://127.0.0.1:29092
    ports: ["127.0.0.1:29092:9094"]
    volumes: ["kafka-2:/var/lib/kafka/data"]

  kafka-3:
    <<: *broker
    environment:
      <<: *broker-environment
      KAFKA_NODE_ID: "3"
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka-3:9092,HOST://127.0.0.1:39092
    ports: ["127.0.0.1:39092:9094"]
    volumes: ["kafka-3:/var/lib/kafka/data"]

  postgres:
    image: postgres:17.6
    command:
      - postgres
      - --max_connections=300
      - --shared_buffers=512MB
      - --max_wal_size=2GB
      - --shared_preload_libraries=pg_stat_statements
    environment:
      POSTGRES_USER: lagdrill
      POSTGRES_PASSWORD: compose-only
    ports: ["127.0.0.1:15432:5432"]
    shm_size: 256mb
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./compose/postgres:/docker-entrypoint-initdb.d:ro
    healthcheck:
      # Over TCP, because the server that runs the init scripts listens on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=lagdrill]
      interval: 5s
      retries: 24

  # Processors, memory and disks are the host's; the network figures are this container's own.
  # The brokers' volume is mounted so that the exporter sees the file system under their logs.
  node-exporter:
    image: prom/node-exporter:v1.9.1
    ports: ["127.0.0.1:19100:9100"]
    volumes: ["kafka-1:/var/lib/kafka/data:ro"]
    depends_on: [kafka-1]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9100/metrics"]
      interval: 5s
      retries: 12

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:19090:9090"]
    extra_hosts: ["host.docker.internal:host-gateway"]
    volumes:
      - ./compose/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 5s
      retries: 12

  grafana:
    image: grafana/grafana:12.1.1
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:13000:3000"]
    volumes:
      - ./compose/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./compose/grafana/dashboards:/etc/grafana/dashboards:ro
    depends_on: [prometheus]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 5s
      retries: 24

volumes:
  kafka-1:
  kafka-2:
  kafka-3:
  postgres:
  prometheus:
