package io.lagdrill.infra.postgres;

import io.lagdrill.core.Implementations;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.SinkMode;
import io.lagdrill.drill.message.TopicFormats;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;

/**
 * Writes rows to a group's table, inside a transaction that the caller commits. Each {@link
 * SinkMode} names its implementation, which needs a constructor that takes a {@link Context}. All
 * consumers of a group share one instance.
 */
interface Sink {
  /** Writes the rows in order. The slices hold at least one row. */
  Result write(Connection connection, List<? extends SinkRows.Slice> slices) throws SQLException;

  /**
   * The counts of one write.
   *
   * @param statements the statements that were sent
   * @param duplicates the rows that were skipped because the table already had them
   * @param rejected the messages that the database rejected for their content
   */
  record Result(int statements, int duplicates, int rejected) {
    static final Result EMPTY = new Result(0, 0, 0);
  }

  /** Tells a sink which group of which run it writes for, and the formats of each topic. */
  record Context(
      Drill drill, RunNames names, String group, Function<String, TopicFormats> formats) {
    String table() {
      return names.table(group);
    }
  }

  /** Creates the sink that the group's mode names. */
  static Sink of(Context context) {
    SinkMode mode = context.drill.group(context.group).sink().mode();
    return Implementations.create(Sink.class, mode.sinkClass(), context);
  }
}
