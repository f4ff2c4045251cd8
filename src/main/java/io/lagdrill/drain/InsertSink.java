package io.lagdrill.drain;

import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;

/** One insert a message, sent as a JDBC batch, as an ordinary consumer would. */
final class InsertSink implements Sink {
  private static final String UNIQUE_VIOLATION = "23505";

  private final String insert;

  InsertSink(String table) {
    insert = "INSERT INTO " + table + " (" + Row.COLUMNS + ") VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
  }

  @Override
  public Written write(Connection connection, Batch batch) throws SQLException {
    try {
      return write(connection, batch, insert);
    } catch (SQLException e) {
      if (!UNIQUE_VIOLATION.equals(e.getSQLState())) {
        throw e;
      }
      // Either Kafka holds a message twice, or another owner wrote it and the checkpoint will miss.
      connection.rollback();
      return write(connection, batch, insert + " ON CONFLICT DO NOTHING");
    }
  }

  private static Written write(Connection connection, Batch batch, String sql) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (Batch.Slice slice : batch.slices()) {
        ByteBuffer rows = slice.chunk().rows;
        for (int row = slice.from(); row < slice.to(); row++) {
          int at = slice.chunk().start(row);
          statement.setLong(1, Row.sequence(rows, at));
          statement.setLong(2, Row.offset(rows, at));
          statement.setLong(3, Row.ordinal(rows, at));
          statement.setInt(4, Row.origin(rows, at));
          statement.setInt(5, Row.checksum(rows, at));
          statement.setShort(6, Row.topic(rows, at));
          statement.setShort(7, Row.partition(rows, at));
          int bytes = Row.valueBytes(rows, at);
          statement.setBinaryStream(
              8, new ByteArrayInputStream(slice.chunk().bytes(), at + Row.HEAD, bytes), bytes);
          statement.addBatch();
        }
      }
      int[] inserted = statement.executeBatch();
      return new Written(
          inserted.length, (int) Arrays.stream(inserted).filter(count -> count == 0).count(), 0);
    }
  }
}
