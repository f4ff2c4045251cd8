-- A `sql` sink gets this table in place of table.sql, because lagdrill cannot audit the user's own
-- tables. A receipt is committed with the statements that it covers. lagdrill fills in :table.
CREATE TABLE :table (
  topic          smallint NOT NULL,
  partition      smallint NOT NULL,
  producer       integer  NOT NULL,
  first_sequence bigint   NOT NULL,
  last_sequence  bigint   NOT NULL,
  first_ordinal  bigint   NOT NULL,
  last_ordinal   bigint   NOT NULL,
  first_offset   bigint   NOT NULL,
  intact         boolean  NOT NULL,  -- whether the values matched their checksums
  rejection      text,               -- why the database refused this one message
  value          bytea,              -- the message that it refused
  unchanged      integer             -- statements that changed no row; null if Postgres does not say
);
