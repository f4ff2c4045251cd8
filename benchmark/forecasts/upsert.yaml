# The team's own statement on a table that does not grow, so nothing should slow down.
name: upsert
x-factor: 5
workload:
  rate: 2k/s
  topics:
    stock: {partitions: 6, template: '{"sku": {{number 1..2000}}, "count": {{number 0..500}}}'}
groups:
  g:
    consumers: 3
    sink:
      mode: sql
      batch: 200
      setup: CREATE TABLE stock (shard int, sku int, count int, PRIMARY KEY (shard, sku)) WITH (fillfactor = 50)
      statement: |
        INSERT INTO stock VALUES (:partition, :sku, :count)
        ON CONFLICT (shard, sku) DO UPDATE SET count = excluded.count
phases:
  - backlog: {rate: max, until: 3M, timeout: 10m}
  - recovery: {budget: 10m}
