# What batches and more consumers are worth against row-by-row writes. Made for a sweep:
#
#   lagdrill sweep batch-tuning.yaml --vary groups.writers.consumers=8,24 \
#                                    --vary groups.writers.sink.mode=row,batch
#   lagdrill sweep batch-tuning.yaml --vary groups.writers.sink.batch=10,50,200,1000
name: batch-tuning

workload:
  rate: 20k/s
  sizes: 200B
  topics:
    orders: {partitions: 24}

groups:
  writers:
    consumers: 24
    sink: {mode: batch, batch: 200}

phases:
  - backlog: {until: 300k}
  - recovery: {budget: 5m, cold: auto}

expect:
  - breaker.opens == 0
