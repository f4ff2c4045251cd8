-- One table for each group that writes to the database. lagdrill fills in :table.
-- The widest columns come first, so that a row has no padding.
CREATE TABLE :table (
  sequence     bigint   NOT NULL,  -- counts from 0 for each producer and partition
  kafka_offset bigint   NOT NULL,
  ordinal      bigint   NOT NULL,  -- the row's position in its partition's write order
  producer     integer  NOT NULL,  -- identifies one start of one producer
  checksum     integer  NOT NULL,  -- the checksum that the producer sent
  topic        smallint NOT NULL,
  partition    smallint NOT NULL,
  value        bytea               -- with `payload: digest`, the CRC-32C of the value as it was read
);

-- The drill measures the write path, not TOAST's compressor.
ALTER TABLE :table ALTER COLUMN value SET STORAGE EXTERNAL;
