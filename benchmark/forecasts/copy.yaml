# COPY.
name: copy
x-factor: 5
workload: {rate: 20k/s, sizes: 100B, topics: {events: {partitions: 6}}}
groups:
  g: {consumers: 1, sink: {mode: copy}}
phases:
  - backlog: {rate: max, until: 10M, timeout: 10m}
  - recovery: {budget: 10m}
