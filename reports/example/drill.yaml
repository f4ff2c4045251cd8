name: demo
kafka:
  bootstrap: sandbox
postgres:
  url: sandbox
sandbox:
  brokers: 1
  postgres: auto
metrics:
  max_age: 10s
workload:
  rate: 2k/s
  sizes:
    200B: 80%
    1KB: 18%
    10KB: 2%
  compressibility: 3
  producers: 2
  producer:
    compression.type: lz4
  topics:
    orders:
      share: 60%
      partitions: 6
    payments:
      share: 25%
      partitions: 6
    notices:
      share: 15%
      partitions: 6
  seed: 1
groups:
  billing:
    topics:
      - orders
      - payments
    consumers: 3
    work: 0
    optional: false
    sink:
      mode: batch
      batch: 200
      payload: full
      prefill: 0
  warehouse:
    consumers: 2
    max_rate: 12k/s
    work: 0
    optional: false
    sink:
      mode: copy
      batch: 200
      payload: full
      prefill: 0
  analytics:
    consumers: 1
    max_rate: 12k/s
    work: 0
    optional: false
    sink:
      mode: none
      batch: 200
      payload: full
      prefill: 0
breaker:
  connection_wait: 500ms
  backoff: 200ms
  failure_rate: 50%
  slow_call: 5s
  open_for: 5s
phases:
  - warmup:
      name: warmup
      rate: 60%
      ramp: 0
      for: 5s
  - backlog:
      name: backlog
      rate: 25k/s
      ramp: 0
      until: 200k
      consumers: paused
  - recovery:
      name: recovery
      rate: 0/s
      ramp: 0
      budget: 1m30s
      steps:
        - below: 40%
          speed: 70%
        - below: 15%
          speed: 40%
guards:
  - when: db.rows > 18k/s
    for: 0
    during:
      - recovery
    then: throttle_drain
  - when: lag.growth > 0
    for: 20s
    during:
      - recovery
    then: abort
expect:
  - breaker.opens == 0
  - rebalances == 0
forecast:
  growth: 0%
workers: 0
