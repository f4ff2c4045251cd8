# Each insert checks a foreign key, under live traffic and with a step.
name: foreign-keys
x-factor: 6
workload:
  rate: 5k/s
  topics:
    lines: {partitions: 6, template: '{"id": "{{uuid}}", "product": {{number 1..100000}}, "count": {{number 1..9}}}'}
groups:
  g:
    consumers: 3
    sink:
      mode: sql
      batch: 100
      setup: |
        CREATE TABLE products AS SELECT generate_series(1, 100000) AS id;
        ALTER TABLE products ADD PRIMARY KEY (id);
        CREATE TABLE lines (id uuid PRIMARY KEY, product int REFERENCES products, count int);
      statement: INSERT INTO lines VALUES (:id, :product, :count)
phases:
  - backlog: {rate: max, until: 700k, timeout: 10m}
  - recovery: {rate: 100%, budget: 30m, steps: [{below: 20%, speed: 60%}]}
