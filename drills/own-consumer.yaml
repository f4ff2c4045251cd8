# Measures the team's real application, which lagdrill only pauses and resumes.
# Point the application at the topic drill-orders first; the run creates that topic.
name: own-consumer

kafka:
  bootstrap: ${KAFKA_BOOTSTRAP}
  properties_file: ${KAFKA_PROPERTIES:-}  # the file Kafka's own tools take: TLS, SASL

topic_prefix: drill-                      # a name that is known before the run
workload:
  rate: 1k/s
  sizes: 1KB
  topics:
    orders: {partitions: 12}

groups:
  app:
    external:
      id: orders-service                  # the application's group.id
      pause: [kubectl, scale, deployment/orders-service, --replicas=0]
      resume: [kubectl, scale, deployment/orders-service, --replicas=6]
      commit_interval: 5s                 # its auto.commit.interval.ms
      # count: SELECT count(*) FROM orders   # with a postgres section, checks the rows that it adds

phases:
  - warmup: {for: 2m}                     # lets it find the topic and commit its first offsets
  - backlog: {rate: 300%, until: 1M}
  - recovery: {rate: 100%, budget: 20m}
