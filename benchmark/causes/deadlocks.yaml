name: deadlocks
workload:
  rate: 100/s
  topics:
    clicks: {partitions: 4, template: '{"page": {{number 1..40}}}'}
groups:
  g:
    consumers: 4
    sink:
      mode: sql
      batch: 100
      setup: CREATE TABLE views (page int PRIMARY KEY, total bigint NOT NULL)
      statement: INSERT INTO views VALUES (:page, 1) ON CONFLICT (page) DO UPDATE SET total = views.total + 1
phases:
  - backlog: {rate: 60k/s, until: 60k}
  - recovery: {budget: 12s, timeout: 12s}
