# Each insert looks for a duplicate in a column that has no index.
name: missing-index
x-factor: 5
workload:
  rate: 50/s
  topics:
    payments: {partitions: 4, template: '{"id": "{{uuid}}", "amount": {{number 1..9000}}}'}
groups:
  g:
    consumers: 2
    work: 300us
    sink:
      mode: sql
      batch: 50
      setup: CREATE TABLE payments (id uuid, amount int)
      statement: |
        INSERT INTO payments SELECT :id::uuid, :amount::int
        WHERE NOT EXISTS (SELECT FROM payments WHERE id = :id::uuid)
phases:
  - backlog: {rate: 20k/s, until: 24k}
  - recovery: {budget: 30m}
