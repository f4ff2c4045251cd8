package io.lagdrill.runtime.drain;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;

/** One insert a message, sent as a JDBC batch, as an ordinary consumer would. */
final class InsertSink implements Sink {
  private static final String UNIQUE_VIOLATION = "23505";

  private final String insert;

  InsertSink(Context context) {
    insert =
        "INSERT INTO " + context.table() + " (" + COLUMNS + ") VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
  }

  @Override
  public Written write(Connection connection, WriteBatch batch) throws SQLException {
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

  private static Written write(Connection connection, WriteBatch batch, String sql)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (WriteBatch.Slice slice : batch.slices()) {
        RecordChunk chunk = slice.chunk();
        for (int row = slice.from(); row < slice.to(); row++) {
          statement.setLong(1, chunk.sequence(row));
          statement.setLong(2, chunk.offset(row));
          statement.setLong(3, chunk.ordinal(row));
          statement.setInt(4, chunk.origin(row));
          statement.setInt(5, chunk.checksum(row));
          statement.setShort(6, chunk.lease.topic);
          statement.setShort(7, (short) chunk.lease.partition.partition());
          statement.setBytes(8, new Delivery(chunk, row).value());
          statement.addBatch();
        }
      }
      int[] inserted = statement.executeBatch();
      return new Written(
          inserted.length, (int) Arrays.stream(inserted).filter(count -> count == 0).count(), 0);
    }
  }
}
