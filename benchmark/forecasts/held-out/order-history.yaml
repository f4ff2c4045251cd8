# Each message is appended to a JSON array, so the whole of a growing value is written again.
name: order-history
x-factor: 5
workload:
  rate: 50/s
  topics:
    events: {partitions: 4, template: '{"account": {{number 1..25}}, "event": "{{uuid}}"}'}
groups:
  g:
    consumers: 2
    work: 200us
    sink:
      mode: sql
      batch: 50
      setup: CREATE TABLE history (shard int, account int, events jsonb, PRIMARY KEY (shard, account))
      statement: |
        INSERT INTO history VALUES (:partition, :account, jsonb_build_array(:event::text))
        ON CONFLICT (shard, account) DO UPDATE SET events = history.events || excluded.events
phases:
  - backlog: {rate: 20k/s, until: 32k}
  - recovery: {budget: 30m}
