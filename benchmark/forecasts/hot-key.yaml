# One key has half of the messages, so one consumer finishes long after the others.
name: hot-key
x-factor: 8
workload: {rate: 500/s, sizes: 200B, topics: {orders: {partitions: 6, keys: {count: 1000, hot: 50%}}}}
groups:
  g: {consumers: 6, work: 500us, sink: {mode: batch, batch: 100}}
phases:
  - backlog: {rate: 50k/s, until: 24k}
  - recovery: {budget: 10m}
