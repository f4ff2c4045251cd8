# The broker gives each client a consumer_byte_rate of 200KB/s.
name: quota
workload: {rate: 100/s, sizes: 1KB, compressibility: 1, topics: {events: {partitions: 1}}}
groups:
  g: {consumers: 1, consumer: {max.partition.fetch.bytes: 262144}, sink: {mode: none}}
phases:
  - backlog: {rate: 20k/s, until: 4500}
  - recovery: {budget: 1m}
