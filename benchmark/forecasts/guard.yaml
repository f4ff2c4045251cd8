# A guard holds the database's rate, and traffic goes on.
name: guard
x-factor: 5
workload: {rate: 1k/s, sizes: 200B, topics: {orders: {partitions: 6}}}
groups:
  g: {consumers: 3, sink: {mode: batch, batch: 100}}
phases:
  - backlog: {rate: 100k/s, until: 100k}
  - recovery: {rate: 100%, budget: 10m}
guards:
  - {when: db.qps > 10k/s, during: recovery, then: throttle_drain}
