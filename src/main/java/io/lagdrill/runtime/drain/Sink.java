package io.lagdrill.runtime.drain;

import io.lagdrill.core.Implementations;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import java.sql.Connection;
import java.sql.SQLException;

/** A way to put a batch's rows in the group's table, inside a transaction that others commit. */
interface Sink {
  /** Those of lagdrill's own table. */
  String COLUMNS = "sequence, kafka_offset, ordinal, producer, checksum, topic, partition, value";

  /** Writes the rows. */
  Written write(Connection connection, WriteBatch batch) throws SQLException;

  /**
   * What a write took.
   *
   * @param suppressed rows that the table had already
   * @param rejected messages that the database refused for their content
   */
  record Written(int statements, int suppressed, int rejected) {}

  /** What a sink's constructor is given. */
  record Context(Drill drill, RunNames names, String group) {
    String table() {
      return names.table(group);
    }
  }

  static Sink of(Drill drill, RunNames names, String group) {
    return Implementations.create(
        Sink.class, drill.group(group).sink().mode().sinkClass(), new Context(drill, names, group));
  }
}
