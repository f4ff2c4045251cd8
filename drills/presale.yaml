# A sale in three waves, each of which must be worked off under live traffic.
name: presale

workload:
  rate: 1k/s
  sizes: {500B: 85%, 4KB: 15%}
  producer: {compression.type: lz4}
  topics:
    orders:
      share: 50%
      partitions: 12
      keys: {count: 200k, zipf: 0.8}      # some customers order far more than others
      template: |
        {"id": "{{uuid}}", "customer": "{{key}}", "at": "{{time}}",
         "total": {{number 5.00..400.00}}, "channel": "{{choice app=60, web=35, shop=5}}",
         "note": "{{padding}}"}
    payments:  {share: 30%, partitions: 6}
    inventory: {share: 20%, partitions: 6}

groups:
  checkout:
    topics: [orders, payments]
    consumers: 6
    sink: {mode: batch, batch: 200}
  stock:
    topics: [inventory]
    consumers: 2
    sink: {mode: batch, batch: 100}

# Shoppers use the same servers while the waves are worked off.
canaries:
  tail: {kafka: {size: 1KB}, rate: 50/s, limit: 1s}
  cart:
    setup: CREATE TABLE carts AS SELECT generate_series(1, 10000) AS id, 0 AS n; CREATE INDEX ON carts (id)
    sql: UPDATE carts SET n = n + 1 WHERE id = {{number 1..10000}}
    rate: 50/s
    limit: 1s

# In a wave, traffic is ten to fifteen times the normal and the consumers manage 2k/s.
phases:
  - warmup: {for: 10s}
  - backlog: {name: opening, rate: 1000%, ramp: 3s, for: 15s, consumers: 2k/s, shares: {orders: 70%}}
  - recovery: {name: after-opening, rate: 200%, budget: 1m, cold: auto}
  - backlog: {name: peak, rate: 1500%, ramp: 3s, for: 15s, consumers: 2k/s, shares: {orders: 70%}}
  - recovery: {name: after-peak, rate: 200%, budget: 1m, cold: auto}
  - backlog: {name: last-call, rate: 1000%, for: 10s, consumers: 2k/s, shares: {payments: 50%}}
  - recovery: {name: after-sale, rate: 100%, budget: 1m, cold: auto}

guards:
  - {when: lag.growth > 0, for: 30s, during: recovery, then: abort}

expect:
  - max(lag.age) <= 1m
  - breaker.opens == 0
  - rebalances == 0
