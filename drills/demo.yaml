# A whole drill in about a minute, on servers that lagdrill starts itself.
# `lagdrill demo` runs it; `lagdrill init demo` writes it out to be changed.
name: demo

# No addresses are given, so Kafka and Postgres are the sandbox's.
workload:
  rate: 2k/s                              # normal traffic
  sizes: {200B: 80%, 1KB: 18%, 10KB: 2%}  # by message count
  producer: {compression.type: lz4}
  topics:
    orders:   {share: 60%, partitions: 6}
    payments: {share: 25%, partitions: 6}
    notices:  {share: 15%, partitions: 6}

groups:
  billing:                                # inserts in batches, as most consumers do
    topics: [orders, payments]
    consumers: 3
    sink: {mode: batch, batch: 200}
  warehouse:                              # bulk COPY
    consumers: 2
    max_rate: 12k/s
    sink: {mode: copy}
  analytics:                              # reads, and stores nothing
    consumers: 1
    max_rate: 12k/s
    sink: {mode: none}

# Canaries stand for the servers' other users. With a `limit`, a slow one would fail the drill.
canaries:
  tail: {kafka: {size: 1KB}, rate: 50/s}  # from a producer to a consumer that has no lag
  checkout:
    setup: CREATE TABLE carts AS SELECT generate_series(1, 10000) AS id, 0 AS n; CREATE INDEX ON carts (id)
    sql: UPDATE carts SET n = n + 1 WHERE id = {{number 1..10000}}
    rate: 50/s

phases:
  - warmup: {for: 10s}
  - backlog: {rate: 25k/s, until: 200k}
  - recovery:
      budget: 90s
      cold: auto                          # read the backlog from disk, as after a long outage
      steps:                              # a soft landing, by each group's own lag
        - {below: 40%, speed: 70%}
        - {below: 15%, speed: 40%}

guards:
  - {when: db.rows > 18k/s, during: recovery, then: throttle_drain}
  - {when: lag.growth > 0, for: 20s, during: recovery, then: abort}

expect:
  - breaker.opens == 0
  - rebalances == 0
