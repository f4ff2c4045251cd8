package io.lagdrill.infra.postgres;

import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/** Writes each batch with one binary COPY. It allocates nothing per row. */
final class CopySink implements Sink {
  /** The server holds a whole protocol message in memory before it reads a row of it. */
  private static final int MESSAGE_BYTES = 128 * 1024;

  private static final CopyFormat FORMAT =
      new CopyFormat(SinkColumn.ALL.stream().map(SinkColumn::type).toList());
  private static final int SEQUENCE_AT = offsetOf(SinkColumn.SEQUENCE);
  private static final int KAFKA_OFFSET_AT = offsetOf(SinkColumn.KAFKA_OFFSET);
  private static final int ORDINAL_AT = offsetOf(SinkColumn.ORDINAL);
  private static final int PRODUCER_AT = offsetOf(SinkColumn.PRODUCER);
  private static final int CHECKSUM_AT = offsetOf(SinkColumn.CHECKSUM);
  private static final int TOPIC_AT = offsetOf(SinkColumn.TOPIC);
  private static final int PARTITION_AT = offsetOf(SinkColumn.PARTITION);
  private static final int VALUE_AT = offsetOf(SinkColumn.VALUE);

  private final String statement;

  CopySink(Context context) {
    statement =
        "COPY %s (%s) FROM STDIN (FORMAT binary)".formatted(context.table(), SinkColumn.names());
  }

  private static int offsetOf(SinkColumn column) {
    return FORMAT.offsetOf(column.position());
  }

  @Override
  public Result write(Connection connection, List<? extends SinkRows.Slice> slices)
      throws SQLException {
    PGCopyOutputStream copy =
        new PGCopyOutputStream(connection.unwrap(PGConnection.class), statement, MESSAGE_BYTES);
    copy.writeToCopy(CopyFormat.HEADER, 0, CopyFormat.HEADER.length);
    byte[] prefix = FORMAT.newRowPrefix();
    for (SinkRows.Slice slice : slices) {
      write(slice, prefix, copy);
    }
    copy.writeToCopy(CopyFormat.TRAILER, 0, CopyFormat.TRAILER.length);
    copy.endCopy();
    return new Result(1, 0, 0);
  }

  /** Sends each row as its prefix and then its value, straight from the array that holds it. */
  private static void write(SinkRows.Slice slice, byte[] prefix, PGCopyOutputStream copy)
      throws SQLException {
    SinkRows rows = slice.chunk();
    ByteBuffer fields = ByteBuffer.wrap(prefix);
    fields.putShort(TOPIC_AT, (short) rows.topicIndex());
    fields.putShort(PARTITION_AT, (short) rows.partition());
    for (int row = slice.from(); row < slice.to(); row++) {
      int valueLength = rows.valueLength(row);
      fields.putLong(SEQUENCE_AT, rows.sequence(row));
      fields.putLong(KAFKA_OFFSET_AT, rows.offset(row));
      fields.putLong(ORDINAL_AT, rows.ordinal(row));
      fields.putInt(PRODUCER_AT, rows.origin(row));
      fields.putInt(CHECKSUM_AT, rows.checksum(row));
      fields.putInt(VALUE_AT - CopyFormat.LENGTH_BYTES, valueLength);
      copy.writeToCopy(prefix, 0, prefix.length);
      copy.writeToCopy(rows.valueArray(row), rows.valueStart(row), valueLength);
    }
  }
}
