name: hot-partition
workload: {rate: 100/s, topics: {jobs: {partitions: 4, keys: {count: 1000, hot: 60%}}}}
groups:
  g: {consumers: 4, work: 1ms, sink: {mode: none}}
phases:
  - backlog: {rate: 20k/s, until: 8k}
  - recovery: {budget: 1m}
