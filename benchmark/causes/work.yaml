name: work
workload: {rate: 100/s, topics: {jobs: {partitions: 8}}}
groups:
  g: {consumers: 2, work: 1ms, sink: {mode: none}}
phases:
  - backlog: {rate: 20k/s, until: 10k}
  - recovery: {budget: 1m}
