# Batched inserts, under live traffic.
name: batch
x-factor: 5
# A new server is slow until it has touched all of its buffers once, so these are small enough to fill.
sandbox: {shared_buffers: 128MB}
workload: {rate: 10k/s, sizes: 100B, topics: {orders: {partitions: 6}}}
groups:
  g: {consumers: 3, sink: {mode: batch, batch: 200}}
phases:
  - backlog: {rate: max, until: 3M, timeout: 10m}
  - recovery: {rate: 100%, budget: 10m}
