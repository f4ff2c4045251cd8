# A consumer that works for each message and stores nothing, under live traffic and with steps.
name: none-steps
x-factor: 6
workload: {rate: 1k/s, sizes: 200B, topics: {jobs: {partitions: 8}}}
groups:
  g: {consumers: 4, work: 1ms, sink: {mode: none}}
phases:
  - backlog: {rate: 50k/s, until: 25k}
  - recovery:
      rate: 100%
      budget: 10m
      steps: [{below: 30%, speed: 70%}, {below: 10%, speed: 40%}]
