package io.lagdrill.infra.postgres;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;

/** Writes one INSERT for each message and sends them as a JDBC batch, like an ordinary consumer. */
final class InsertSink implements Sink {
  private static final String UNIQUE_VIOLATION = "23505";

  private final String insert;

  InsertSink(Context context) {
    insert =
        "INSERT INTO %s (%s) VALUES (%s)"
            .formatted(context.table(), SinkColumn.names(), SinkColumn.placeholders());
  }

  @Override
  public Result write(Connection connection, List<? extends SinkRows.Slice> slices)
      throws SQLException {
    try {
      return write(connection, slices, insert);
    } catch (SQLException e) {
      if (!UNIQUE_VIOLATION.equals(e.getSQLState())) {
        throw e;
      }
      // Either Kafka holds a message twice, or another consumer has written it. In the second case
      // the checkpoint update fails, and this transaction is rolled back.
      connection.rollback();
      return write(connection, slices, insert + " ON CONFLICT DO NOTHING");
    }
  }

  private static Result write(
      Connection connection, List<? extends SinkRows.Slice> slices, String sql)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (SinkRows.Slice slice : slices) {
        SinkRows rows = slice.chunk();
        for (int row = slice.from(); row < slice.to(); row++) {
          statement.setLong(SinkColumn.SEQUENCE.position(), rows.sequence(row));
          statement.setLong(SinkColumn.KAFKA_OFFSET.position(), rows.offset(row));
          statement.setLong(SinkColumn.ORDINAL.position(), rows.ordinal(row));
          statement.setInt(SinkColumn.PRODUCER.position(), rows.origin(row));
          statement.setInt(SinkColumn.CHECKSUM.position(), rows.checksum(row));
          statement.setShort(SinkColumn.TOPIC.position(), (short) rows.topicIndex());
          statement.setShort(SinkColumn.PARTITION.position(), (short) rows.partition());
          statement.setBytes(SinkColumn.VALUE.position(), rows.copyOfValue(row));
          statement.addBatch();
        }
      }
      int[] inserted = statement.executeBatch();
      return new Result(
          inserted.length, (int) Arrays.stream(inserted).filter(count -> count == 0).count(), 0);
    }
  }
}
