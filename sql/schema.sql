-- One schema for each run. lagdrill fills in :schema.
CREATE SCHEMA :schema;

-- Records how far each group has written each partition. A row advances in the same transaction as
-- the messages that it covers, and only from the version that the writer last saw. So a message is
-- stored once, even if two consumers believe that they own the partition.
CREATE TABLE :schema._checkpoints (
  sink         text     NOT NULL,             -- the group's table
  topic        smallint NOT NULL,             -- position in the drill file, from 0
  partition    smallint NOT NULL,
  kafka_offset bigint   NOT NULL DEFAULT 0,   -- the next offset to read
  leader_epoch integer  NOT NULL DEFAULT -1,  -- the last record's epoch, to detect a truncated log
  ordinal      bigint   NOT NULL DEFAULT 0,   -- the next row's ordinal
  version      bigint   NOT NULL DEFAULT 0,
  PRIMARY KEY (sink, topic, partition),
  -- A writer that saw another version sets -1, which fails its transaction.
  CONSTRAINT written_by_another_consumer CHECK (version >= 0)
) WITH (fillfactor = 20);
