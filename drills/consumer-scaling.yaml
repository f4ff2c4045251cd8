# How many consumers six partitions can use. Made for a sweep:
#
#   lagdrill sweep consumer-scaling.yaml --vary groups.workers.consumers=1,2,3,4,6,8,12
#
# The consumer with the most partitions sets the time. With 4 consumers that one has two, as
# with 3; and past 6, the extra consumers have none.
name: consumer-scaling

workload:
  rate: 5k/s
  sizes: 200B
  topics:
    jobs: {partitions: 6}

groups:
  workers:
    consumers: 6
    work: 1ms                             # for each message
    sink: {mode: none}

phases:
  - backlog: {until: 18k}
  - recovery: {budget: 1m, cold: auto}
