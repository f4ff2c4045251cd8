-- Inserts the rows that exist before the drill, spread over one topic's partitions. Their sequences
-- are negative, so the audit skips them. lagdrill fills in :table.
INSERT INTO :table (sequence, kafka_offset, ordinal, producer, checksum, topic, partition)
SELECT n, n, n, 0, 0, ?, abs(n) % ? FROM generate_series(?::bigint, ?::bigint) AS n
