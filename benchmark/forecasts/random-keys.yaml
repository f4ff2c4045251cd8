# Three indexes on random values, which the large drill takes past shared_buffers.
name: random-keys
x-factor: 10
workload:
  rate: 5k/s
  topics:
    orders:
      partitions: 6
      template: '{"id": "{{uuid}}", "ref": "{{uuid}}", "customer": {{number 1..5000000}}, "total": {{number 1.00..500.00}}}'
groups:
  g:
    consumers: 3
    sink:
      mode: sql
      batch: 500
      setup: |
        CREATE TABLE orders (id uuid PRIMARY KEY, ref text NOT NULL UNIQUE, customer int NOT NULL, total numeric, at timestamptz);
        CREATE INDEX ON orders (customer, at);
      statement: INSERT INTO orders VALUES (:id, :ref, :customer, :total, :timestamp)
phases:
  - backlog: {rate: max, until: 1M, timeout: 5m}
  - recovery: {budget: 30m}
