# A Postgres with so little memory that the indexes outgrow it during the small drill.
name: little-memory
x-factor: 5
sandbox: {shared_buffers: 16MB}
workload:
  rate: 2k/s
  topics:
    sessions: {partitions: 6, template: '{"token": "{{uuid}}", "device": "{{uuid}}", "user": {{number 1..900000}}}'}
groups:
  g:
    consumers: 3
    sink:
      mode: sql
      batch: 200
      setup: |
        CREATE TABLE sessions (token text PRIMARY KEY, device text, owner int);
        CREATE INDEX ON sessions (device);
      statement: INSERT INTO sessions VALUES (:token, :device, :user)
phases:
  - backlog: {rate: max, until: 1.2M, timeout: 10m}
  - recovery: {budget: 30m}
