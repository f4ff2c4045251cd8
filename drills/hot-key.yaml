# One key gets 40% of the messages, so one partition and one consumer set the recovery time.
#
# More consumers do not help. A finer key does:
#
#   lagdrill sweep hot-key.yaml --vary workload.topics.orders.keys.hot=40%,10%,0%
name: hot-key

workload:
  rate: 5k/s
  sizes: 500B
  topics:
    orders:
      partitions: 8
      keys: {count: 50k, hot: 40%}

groups:
  billing:
    consumers: 8
    work: 0.5ms
    sink: {mode: batch, batch: 200}

phases:
  - backlog: {until: 60k}
  - recovery: {budget: 1m, cold: auto}
