# 100 million small messages through all three phases, on one machine, with a full audit.
# It needs about 36GB of free disk. --scale 0.1 runs a tenth of it.
name: 100m

workload:
  rate: 200k/s
  sizes: {50B: 60%, 120B: 35%, 560B: 5%}  # 100B on average
  producer: {batch.size: 524288, linger.ms: 50, buffer.memory: 134217728, compression.type: none}
  topics:
    orders:    {share: 50%, partitions: 8}
    payments:  {share: 20%, partitions: 4}
    inventory: {share: 15%, partitions: 4}
    shipping:  {share: 10%, partitions: 4}
    notices:   {share: 5%, partitions: 4}

groups:
  warehouse:
    consumers: 4
    sink: {mode: copy}

phases:
  - warmup: {for: 10s}
  - backlog: {rate: max, until: 100M}
  - recovery: {budget: 15m, cold: auto}

expect:
  - breaker.opens == 0
  - rebalances == 0
