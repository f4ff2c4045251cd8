name: fleet
kafka:
  bootstrap: 127.0.0.1:27668
postgres:
  url: postgresql://lagdrill:(secret)@127.0.0.1:20431/postgres
sandbox:
  brokers: 1
  postgres: auto
metrics:
  max_age: 10s
workload:
  rate: 200/s
  sizes: 200B
  compressibility: 3
  producers: 1
  topics:
    orders:
      partitions: 2
  seed: 1
groups:
  billing:
    consumers: 2
    max_rate: 400/s
    work: 0
    optional: false
    sink:
      mode: batch
      batch: 50
      payload: full
      prefill: 0
  app:
    consumers: 1
    work: 0
    optional: false
    sink:
      mode: batch
      batch: 200
      payload: full
      prefill: 0
    external:
      id: orders-service
      pause:
        - touch
        - app.paused
      resume:
        - rm
        - -f
        - app.paused
      count: SELECT count(*) FROM public.app_orders
      commit_interval: 500ms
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
      for: 6s
  - backlog:
      name: backlog
      rate: 1k/s
      ramp: 0
      until: 8k
      consumers: paused
  - recovery:
      name: recovery
      rate: 0/s
      ramp: 0
      budget: 3m
      steps:
        - below: 30%
          speed: 70%
guards:
  - when: db.rows > 300/s
    for: 0
    during:
      - recovery
    then: throttle_drain
expect:
  - breaker.opens <= 5
  - rebalances <= 10
faults:
  - during: warmup
    after: 2s
    do: lock_table
    for: 2s
    group: billing
  - during: recovery
    after: 2s
    do: drop_connections
    for: 1s
    group: billing
  - during: recovery
    after: 6s
    do: slow_database
    for: 1m
    group: billing
  - during: recovery
    after: 7s
    do: command
    for: 1m
    command:
      - sleep
      - 60
    undo:
      - true
forecast:
  growth: 0%
topic_prefix: drill-
workers: 2
