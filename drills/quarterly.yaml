# The full-size drill: 120M messages behind on the team's own cluster, with every guard.
#
# It writes terabytes. `lagdrill plan` does the sums against your servers, `--scale 0.01` runs a
# hundredth of it, and `--smoke` tries the file on a laptop.
name: quarterly

kafka:
  bootstrap: ${KAFKA_BOOTSTRAP}
  properties_file: ${KAFKA_PROPERTIES:-}    # TLS and SASL, as for kafka-topics --command-config
  replication: 3
  capacity: 90k/s                           # reads by all groups; recovery.rate is a share of it

postgres:
  url: ${POSTGRES_URL}                      # postgresql://USER:PASSWORD@HOST:5432/DATABASE
  capacity: {qps: 65k, rows: 120k}          # percentages on db.qps and db.rows are of these
  disk_budget: 8TB                          # the run aborts once it has written this much

metrics:
  node_exporters: [broker1:9100, broker2:9100, broker3:9100]   # the broker.* guards read these

workload:
  rate: 15k/s                               # an ordinary day
  sizes: {1KB: 10%, 10KB: 70%, 100KB: 20%}  # shares of messages, not of bytes: 27KB on average
  producers: 4
  producer:
    acks: all
    batch.size: 32768
    linger.ms: 50
    compression.type: lz4
    buffer.memory: 134217728
  topics:
    orders:    {share: 70%, partitions: 24}
    payments:  {share: 10%, partitions: 16}
    inventory: {share: 8%, partitions: 12}
    shipping:  {share: 7%, partitions: 8}
    notices:   {share: 5%, partitions: 8}

# Make each group as like its real counterpart as you can: the figures are about these sinks.
groups:
  realtime:
    topics: [orders, payments]
    consumers: 24
    max_rate: 40k/s
    consumer:
      max.poll.records: 500
      isolation.level: read_committed
      max.partition.fetch.bytes: 10485760
    sink: {mode: batch, batch: 200, pool: 24}
  warehouse:                                # without `topics`, it reads them all
    consumers: 8
    sink: {mode: copy}
  analytics:
    consumers: 4
    max_rate: 25k/s
    optional: true                          # waits for the others if a guard degrades the recovery
    sink: {mode: none}

breaker: {connection_wait: 500ms, backoff: 200ms, failure_rate: 50%, slow_call: 5s, open_for: 5s}

# Canaries stand for the servers' other users. One that breaks its limit in the recovery fails the
# drill, and `lagdrill safe-rate` finds the highest drain rate that keeps them all.
canaries:
  tail: {kafka: {size: 1KB}, rate: 100/s, limit: 250ms}   # from a producer to a consumer without lag
  checkout:
    setup: CREATE TABLE carts AS SELECT generate_series(1, 10000) AS id, 0 AS n; CREATE INDEX ON carts (id)
    sql: UPDATE carts SET n = n + 1 WHERE id = {{number 1..10000}}
    rate: 50/s
    limit: 100ms                            # the 99th percentile that its owners accept
  # shop: {http: "https://shop.internal/health", rate: 10/s, limit: 200ms}

phases:
  - warmup: {rate: 60%, for: 10m}
  - backlog: {rate: 30k/s, ramp: 5m, until: 120M}   # aim well above the worst lag you have had
  - recovery:
      taper: {by: 50%, for: 2m}             # half the load for two minutes, then none
      rate: 0
      budget: 2h                            # what the business can bear; longer fails the drill
      steps:                                # each group slows down as it nears the end
        - {below: 10M, speed: 70%}
        - {below: 1M, speed: 40%}

guards:
  # The brokers: ease off first, and stop only if that does not help.
  - {when: broker.cpu > 70%, for: 30s, then: throttle_load}
  - {when: broker.io_util > 80%, for: 30s, then: throttle_load}
  - {when: broker.io_util > 85%, then: hold_load}
  - {when: broker.io_util > 85%, for: 30s, during: recovery, then: throttle_drain}
  - {when: broker.io_util > 98%, for: 5m, then: abort}
  # A recovery that loses ground.
  - {when: lag.growth > 0, for: 5m, during: recovery, then: degrade}
  # The database keeps a fifth of its capacity for everyone else.
  - {when: db.qps > 80%, then: throttle_drain}
  - {when: db.rows > 80%, then: throttle_drain}

# On top of these, the budget must be met and the audit must be clean.
expect:
  - recovery.rate >= 80%
  - max(db.qps) <= 70%
  - breaker.opens == 0
  - throttled == 0
  - rebalances <= 2
  - max(broker.offline) == 0

forecast:
  outage: 4h                                # the report says first whether you survive this
  budget: 2h                                # the time that the business allows for catching up
  growth: 40%                               # more traffic to plan for
  production: {brokers: 6, relative_size: 2}   # six brokers, each worth two of this cluster's
