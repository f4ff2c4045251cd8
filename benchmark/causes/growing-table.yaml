name: growing-table
workload:
  rate: 100/s
  topics:
    payments: {partitions: 2, template: '{"id": "{{uuid}}"}'}
groups:
  g:
    consumers: 2
    sink:
      mode: sql
      setup: CREATE TABLE payments (id uuid)
      statement: INSERT INTO payments SELECT :id::uuid WHERE NOT EXISTS (SELECT FROM payments WHERE id = :id::uuid)
phases:
  - backlog: {rate: 50k/s, until: 30k}
  - recovery: {budget: 2m}
