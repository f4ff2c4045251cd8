package io.lagdrill.drain;

import io.lagdrill.clients.RunNames;
import io.lagdrill.drill.Drill;
import java.sql.Connection;
import java.sql.SQLException;

/** A way to put a batch's rows in the group's table, inside a transaction that others commit. */
interface Sink {
  /** Those of lagdrill's own table. */
  String COLUMNS = "sequence, kafka_offset, ordinal, producer, checksum, topic, partition, value";

  /** Writes the rows. */
  Written write(Connection connection, Batch batch) throws SQLException;

  /**
   * What a write took.
   *
   * @param suppressed rows that the table had already
   * @param rejected messages that the database refused for their content
   */
  record Written(int statements, int suppressed, int rejected) {}

  static Sink of(Drill drill, RunNames names, String group) {
    String table = names.table(group);
    return switch (drill.group(group).sink().mode()) {
      case ROW, BATCH -> new InsertSink(table);
      case COPY -> new CopySink(table);
      case SQL -> new SqlSink(drill, names, group);
      case NONE -> throw new IllegalArgumentException("`none` has no table");
    };
  }
}
