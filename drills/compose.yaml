# A few minutes against the rig of docker-compose.yml: three replicas, and guards fed by Prometheus.
name: compose
kafka:
  bootstrap: 127.0.0.1:19092,127.0.0.1:29092,127.0.0.1:39092
  replication: 3
postgres:
  url: postgresql://lagdrill:compose-only@127.0.0.1:15432/lagdrill
  capacity: {qps: 20k}
metrics:
  prometheus:
    url: http://127.0.0.1:19090
    selector: job="kafka-hosts"
    max_age: 20s
workload:
  rate: 2k/s
  sizes: {1KB: 90%, 10KB: 10%}
  topics:
    orders:   {share: 70%, partitions: 12}
    payments: {share: 30%, partitions: 6}
groups:
  billing:
    consumers: 6
    sink: {mode: batch, batch: 200}
  analytics:
    consumers: 2
    sink: {mode: none}
phases:
  - warmup: {for: 15s}
  - backlog: {rate: 6k/s, ramp: 10s, until: 400k}
  - recovery:
      budget: 5m
      steps:
        - {below: 25%, speed: 70%}
guards:
  - {when: broker.io_util > 90%, for: 20s, then: throttle_load}
  - {when: broker.under_replicated > 0, for: 30s, then: hold_load}
  - {when: db.qps > 80%, then: throttle_drain}
expect:
  - breaker.opens == 0
  - max(broker.offline) == 0
