# Messages that the broker must read from its disk. Only their digests are stored.
name: cold
x-factor: 5
workload: {rate: 1k/s, sizes: 1KB, compressibility: 1, topics: {documents: {partitions: 6}}}
groups:
  g: {consumers: 2, sink: {mode: batch, batch: 200, payload: digest}}
phases:
  - backlog: {rate: max, until: 2.5M, timeout: 10m}
  - recovery: {budget: 10m, cold: true}
