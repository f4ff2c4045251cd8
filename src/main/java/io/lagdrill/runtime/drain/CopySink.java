package io.lagdrill.runtime.drain;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/** Binary COPY. In its format a row is a count of fields, then each field's length and bytes. */
final class CopySink implements Sink {
  /** A signature, no flags, and no extensions. */
  private static final byte[] OPENING = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);

  private static final byte[] CLOSING = {-1, -1};

  /** Bytes of a row before its value. */
  private static final int HEAD = 70;

  /** The server holds a whole message in memory before it reads a row of it. */
  private static final int MESSAGE_BYTES = 128 * 1024;

  private final String statement;

  CopySink(Context context) {
    statement = "COPY " + context.table() + " (" + COLUMNS + ") FROM STDIN (FORMAT binary)";
  }

  @Override
  public Written write(Connection connection, WriteBatch batch) throws SQLException {
    PGCopyOutputStream copy =
        new PGCopyOutputStream(connection.unwrap(PGConnection.class), statement, MESSAGE_BYTES);
    copy.writeToCopy(OPENING, 0, OPENING.length);
    for (WriteBatch.Slice slice : batch.slices()) {
      write(slice, copy);
    }
    copy.writeToCopy(CLOSING, 0, CLOSING.length);
    copy.endCopy();
    return new Written(1, 0, 0);
  }

  private static void write(WriteBatch.Slice slice, PGCopyOutputStream copy) throws SQLException {
    RecordChunk chunk = slice.chunk();
    ByteBuffer head = ByteBuffer.allocate(HEAD);
    for (int row = slice.from(); row < slice.to(); row++) {
      int valueBytes = chunk.keptBytes(row, row + 1);
      head.clear().putShort((short) 8);
      head.putInt(Long.BYTES).putLong(chunk.sequence(row));
      head.putInt(Long.BYTES).putLong(chunk.offset(row));
      head.putInt(Long.BYTES).putLong(chunk.ordinal(row));
      head.putInt(Integer.BYTES).putInt(chunk.origin(row));
      head.putInt(Integer.BYTES).putInt(chunk.checksum(row));
      head.putInt(Short.BYTES).putShort(chunk.lease.topic);
      head.putInt(Short.BYTES).putShort((short) chunk.lease.partition.partition());
      head.putInt(valueBytes);
      copy.writeToCopy(head.array(), 0, HEAD);
      copy.writeToCopy(chunk.array(row), chunk.start(row), valueBytes);
    }
  }
}
