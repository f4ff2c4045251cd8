package io.lagdrill.drain;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Binary COPY. */
final class CopySink implements Sink {
  private static final byte[] OPENING =
      Arrays.copyOf("PGCOPY\n\377\r\n".getBytes(ISO_8859_1), Row.COPY_OPENING);
  private static final byte[] CLOSING = {-1, -1};

  /** The server holds a whole message in memory before it reads a row of it. */
  private static final int MESSAGE_BYTES = 128 * 1024;

  private final String statement;

  CopySink(String table) {
    statement = "COPY " + table + " (" + Row.COLUMNS + ") FROM STDIN (FORMAT binary)";
  }

  @Override
  public Written write(Connection connection, Batch batch) throws SQLException {
    CopyIn copy = connection.unwrap(PGConnection.class).getCopyAPI().copyIn(statement);
    copy.writeToCopy(OPENING, 0, OPENING.length);
    for (Batch.Slice slice : batch.slices()) {
      int end = slice.chunk().start(slice.to());
      for (int at = slice.chunk().start(slice.from()); at < end; at += MESSAGE_BYTES) {
        copy.writeToCopy(slice.chunk().bytes(), at, Math.min(MESSAGE_BYTES, end - at));
      }
    }
    copy.writeToCopy(CLOSING, 0, CLOSING.length);
    copy.endCopy();
    return new Written(1, 0, 0);
  }
}
