name: guard
workload: {rate: 100/s, topics: {orders: {partitions: 4}}}
groups:
  g: {consumers: 2, sink: {mode: batch, batch: 50}}
phases:
  - backlog: {rate: 50k/s, until: 25k}
  - recovery: {budget: 1m}
guards:
  - {when: db.qps > 4k/s, during: recovery, then: throttle_drain}
