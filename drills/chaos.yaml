# A recovery during which consumers, a broker and the database fail in turn. About three minutes.
# It runs on the sandbox. On other servers, replace the last two faults with a `command` and its `undo`.
name: chaos

sandbox: {brokers: 3}

workload:
  rate: 500/s                             # normal traffic
  sizes: {200B: 90%, 2KB: 10%}
  topics:
    orders: {partitions: 6}

groups:
  billing:
    consumers: 3
    max_rate: 2k/s                        # so that the recovery outlasts the faults on any machine
    consumer:
      session.timeout.ms: 6000            # how long a dead consumer keeps its partitions
      max.poll.interval.ms: 8000          # how long a stalled one does
    sink: {mode: batch}
  warehouse:
    consumers: 2
    max_rate: 2k/s
    sink: {mode: copy}

phases:
  - warmup: {for: 5s}
  - backlog: {rate: 10k/s, until: 150k, timeout: 5m}
  - recovery: {rate: 100%, budget: 10m, cold: auto}   # with live traffic

faults:
  - {during: recovery, after: 6s,  do: kill_consumer,    group: billing,   for: 8s}
  - {during: recovery, after: 22s, do: stall_consumer,   group: billing,   for: 10s}
  - {during: recovery, after: 38s, do: add_consumer,     group: warehouse, for: 5s}
  - {during: recovery, after: 48s, do: lock_table,       group: billing,   for: 5s}
  - {during: recovery, after: 58s, do: slow_database,    group: warehouse, for: 5s}
  - {during: recovery, after: 68s, do: drop_connections, group: billing,   for: 2s}
  - {during: recovery, after: 78s, do: kill_postgres,                      for: 3s}
  - {during: recovery, after: 95s, do: kill_broker,                        for: 10s}
