# A GIN index, whose pending list is merged into a growing tree.
name: text-search
x-factor: 5
workload:
  rate: 1k/s
  topics:
    notes: {partitions: 4, template: '{"a": {{number 1..200000}}, "b": {{number 1..200000}}, "c": {{number 1..500}}}'}
groups:
  g:
    consumers: 2
    sink:
      mode: sql
      batch: 200
      setup: CREATE TABLE notes (words int[]); CREATE INDEX ON notes USING gin (words)
      statement: INSERT INTO notes VALUES (ARRAY[:a::int, :b::int, :c::int])
phases:
  - backlog: {rate: max, until: 1M, timeout: 10m}
  - recovery: {budget: 30m}
