package io.lagdrill.infra.postgres;

import static java.util.stream.Collectors.joining;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.drill.message.Stamp;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/**
 * Reads a group's built-in table for the audit, and recomputes each row's checksum. It reads the
 * table once and unsorted, as a few ranges of pages in parallel.
 *
 * @param checkCancelled is called for each row, and stops the scan by throwing
 */
public record TableScan(
    PostgresAccess postgres, String table, SinkSpec sink, Runnable checkCancelled) {
  /** Lifts the role's statement timeout, which is not meant for a scan of a whole table. */
  static final String SCAN_TIMEOUTS =
      "SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = '30s'";

  private static final int MAX_THREADS = 4;
  private static final long MIN_PAGES_PER_THREAD = 1000;

  /** An expression of the scan's SELECT list. */
  private record Field(String sql, SinkColumn.Type type) {
    Field(SinkColumn column) {
      this(column.sqlName(), column.type());
    }
  }

  /** The server's time grows with the number of fields, so these three are packed into one. */
  private static final Field STREAM =
      new Field(
          "(producer::int8 << 32) | ((topic::int << 16) | partition)", SinkColumn.Type.BIGINT);

  private static final List<Field> FIELDS =
      List.of(
          new Field(SinkColumn.SEQUENCE),
          new Field(SinkColumn.ORDINAL),
          STREAM,
          new Field(SinkColumn.CHECKSUM),
          new Field(SinkColumn.VALUE));
  private static final CopyFormat FORMAT =
      new CopyFormat(FIELDS.stream().map(Field::type).toList());
  private static final int SEQUENCE_AT = offsetOf(new Field(SinkColumn.SEQUENCE));
  private static final int ORDINAL_AT = offsetOf(new Field(SinkColumn.ORDINAL));
  private static final int STREAM_AT = offsetOf(STREAM);
  private static final int CHECKSUM_AT = offsetOf(new Field(SinkColumn.CHECKSUM));
  private static final int VALUE_AT = offsetOf(new Field(SinkColumn.VALUE));

  private static int offsetOf(Field field) {
    return FORMAT.offsetOf(FIELDS.indexOf(field) + 1);
  }

  /** Scans the table with a new collector for each thread, and returns the collectors. */
  public <C extends ScannedMessageHandler> List<C> read(Supplier<C> newCollector)
      throws SQLException, InterruptedException {
    long pages = pages();
    int maxThreads = Math.min(MAX_THREADS, Runtime.getRuntime().availableProcessors());
    int parts = (int) Math.max(1, Math.min(maxThreads, pages / MIN_PAGES_PER_THREAD));
    List<Callable<C>> scans = new ArrayList<>();
    for (int part = 0; part < parts; part++) {
      String condition = condition(pages, part, parts);
      scans.add(() -> readWhere(condition, newCollector.get()));
    }
    ExecutorService threads = Executors.newFixedThreadPool(parts);
    try {
      List<C> collectors = new ArrayList<>();
      for (Future<C> scan : threads.invokeAll(scans)) {
        collectors.add(scan.get());
      }
      return collectors;
    } catch (ExecutionException e) {
      throw new DrillException("cannot read " + table, e);
    } finally {
      threads.shutdown();
    }
  }

  private long pages() throws SQLException {
    try (Connection connection = postgres.connect();
        PreparedStatement size =
            connection.prepareStatement(
                "SELECT pg_relation_size(?::regclass) / current_setting('block_size')::int")) {
      size.setString(1, table);
      try (ResultSet result = size.executeQuery()) {
        result.next();
        return result.getLong(1);
      }
    }
  }

  /** Selects one part's range of pages, without the prefilled rows. The last range has no end. */
  private String condition(long pages, int part, int parts) {
    return "ctid >= '(%d,0)'".formatted(pages * part / parts)
        + (part + 1 == parts ? "" : " AND ctid < '(%d,0)'".formatted(pages * (part + 1) / parts))
        + (sink.prefill() > 0 ? " AND sequence >= 0" : "");
  }

  private <C extends ScannedMessageHandler> C readWhere(String condition, C collector)
      throws SQLException {
    String sql =
        "COPY (SELECT %s FROM %s WHERE %s) TO STDOUT (FORMAT binary)"
            .formatted(FIELDS.stream().map(Field::sql).collect(joining(", ")), table, condition);
    try (Connection connection = postgres.connect()) {
      connection.setAutoCommit(false);
      try (Statement statement = connection.createStatement()) {
        statement.execute(SCAN_TIMEOUTS);
      }
      CopyOut copy = connection.unwrap(PGConnection.class).getCopyAPI().copyOut(sql);
      // The server sends one message for each row. The header comes with the first row, and the
      // trailer comes on its own.
      int rowStart = CopyFormat.HEADER.length;
      for (byte[] message = copy.readFromCopy(); message != null; message = copy.readFromCopy()) {
        checkCancelled.run();
        if (message.length - rowStart >= VALUE_AT) {
          decodeRow(ByteBuffer.wrap(message), rowStart, collector);
        }
        rowStart = 0;
      }
    }
    return collector;
  }

  private void decodeRow(ByteBuffer message, int rowStart, ScannedMessageHandler collector) {
    long sequence = message.getLong(rowStart + SEQUENCE_AT);
    long ordinal = message.getLong(rowStart + ORDINAL_AT);
    long stream = message.getLong(rowStart + STREAM_AT);
    int origin = (int) (stream >> 32);
    int checksum = message.getInt(rowStart + CHECKSUM_AT);
    int valueAt = rowStart + VALUE_AT;
    int valueLength = message.getInt(valueAt - CopyFormat.LENGTH_BYTES);
    boolean digest = sink.payload() == SinkSpec.Payload.DIGEST;
    boolean validLength = digest ? valueLength == Integer.BYTES : valueLength >= 0;
    int crc =
        digest && validLength ? message.getInt(valueAt) : Stamp.crc(message.position(valueAt));
    boolean intact = validLength && Stamp.checksum(crc, origin, sequence) == checksum;
    collector.add(origin, (short) (stream >> 16), (short) stream, sequence, ordinal, intact);
  }
}
