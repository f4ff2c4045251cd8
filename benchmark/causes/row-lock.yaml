# Every transaction changes one row first, and then spends its time on something else.
name: row-lock
workload: {rate: 100/s, topics: {orders: {partitions: 4}}}
groups:
  g:
    consumers: 4
    sink:
      mode: sql
      batch: 20
      setup: CREATE TABLE totals AS SELECT generate_series(0, 3) AS shard, 0 AS total
      statement: UPDATE totals SET total = total + 1 WHERE shard = 0 RETURNING pg_sleep(0.001)
phases:
  - backlog: {rate: 20k/s, until: 5k}
  - recovery: {budget: 1m}
