# One transaction for each message.
name: row
x-factor: 5
workload: {rate: 500/s, sizes: 500B, topics: {orders: {partitions: 6}}}
groups:
  g: {consumers: 3, sink: {mode: row}}
phases:
  - backlog: {rate: 50k/s, until: 110k}
  - recovery: {budget: 10m}
