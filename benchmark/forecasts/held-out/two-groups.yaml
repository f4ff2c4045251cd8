# Two groups share the database, and the faster one finishes first.
name: two-groups
x-factor: 5
workload: {rate: 2k/s, sizes: {200B: 90%, 2KB: 10%}, topics: {orders: {partitions: 6}}}
groups:
  g: {consumers: 2, sink: {mode: batch, batch: 50}}
  archive: {consumers: 1, max_rate: 80k/s, sink: {mode: copy}}
phases:
  - backlog: {rate: max, until: 900k, timeout: 10m}
  - recovery: {budget: 10m}
