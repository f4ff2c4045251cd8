# Each insert sums its customer's earlier orders, of which there are more and more.
name: running-total
x-factor: 5
workload:
  rate: 100/s
  topics:
    orders:
      partitions: 3
      template: '{"id": "{{uuid}}", "customer": {{number 1..400}}, "total": {{number 1.00..500.00}}}'
groups:
  g:
    consumers: 3
    sink:
      mode: sql
      setup: |
        CREATE TABLE orders (id uuid PRIMARY KEY, customer int NOT NULL, total numeric, spent numeric);
        CREATE INDEX ON orders (customer);
      statement: |
        INSERT INTO orders SELECT :id, :customer, :total, sum(total) FROM orders WHERE customer = :customer::int
phases:
  - backlog: {rate: 50k/s, until: 115k}
  - recovery: {budget: 30m}
