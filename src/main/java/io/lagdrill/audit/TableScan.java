package io.lagdrill.audit;

import io.lagdrill.clients.PostgresAccess;
import io.lagdrill.drain.Row;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.error.Failure;
import io.lagdrill.protocol.Ledger;
import io.lagdrill.protocol.Stamp;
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
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** Reads a group's table once, unsorted, in a few parts at a time, and recomputes each checksum. */
record TableScan(
    PostgresAccess postgres, Ledger ledger, String table, SinkSpec sink, Runnable checkCancelled) {
  /** A role's timeout is meant for its queries, and the audit reads a whole table. */
  static final String SETTINGS = "SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = '30s'";

  private static final int MOST_PARTS = 4;
  private static final long SMALLEST_PART_PAGES = 1000;

  Found read() throws SQLException, InterruptedException {
    long pages = pages();
    int parts =
        (int)
            Math.max(
                1,
                Math.min(
                    Math.min(MOST_PARTS, Runtime.getRuntime().availableProcessors()),
                    pages / SMALLEST_PART_PAGES));
    List<Callable<Found>> scans = new ArrayList<>();
    for (int part = 0; part < parts; part++) {
      String rows =
          "ctid >= '(%d,0)'".formatted(pages * part / parts)
              + (part + 1 == parts
                  ? ""
                  : " AND ctid < '(%d,0)'".formatted(pages * (part + 1) / parts));
      scans.add(() -> read(rows + (sink.prefill() > 0 ? " AND sequence >= 0" : "")));
    }
    ExecutorService threads = Executors.newFixedThreadPool(parts);
    try {
      Found all = new Found(ledger);
      for (Future<Found> scan : threads.invokeAll(scans)) {
        all.plus(scan.get());
      }
      return all;
    } catch (ExecutionException e) {
      throw new Failure("cannot read " + table, e);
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

  private Found read(String rows) throws SQLException {
    Found found = new Found(ledger);
    try (Connection connection = postgres.connect()) {
      connection.setAutoCommit(false);
      try (Statement settings = connection.createStatement()) {

        settings.execute(SETTINGS);
      }
      CopyOut copy =
          connection
              .unwrap(PGConnection.class)
              .getCopyAPI()
              .copyOut(
                  "COPY (SELECT %s FROM %s WHERE %s) TO STDOUT (FORMAT binary)"
                      .formatted(Row.COLUMNS, table, rows));
      // The server sends a row a message. The opening comes with the first, the closing on its own.
      int at = Row.COPY_OPENING;
      for (byte[] message = copy.readFromCopy(); message != null; message = copy.readFromCopy()) {
        checkCancelled.run();
        if (message.length - at >= Row.HEAD) {
          note(ByteBuffer.wrap(message), at, found);
        }
        at = 0;
      }
    }
    return found;
  }

  private void note(ByteBuffer row, int at, Found found) {
    int origin = Row.origin(row, at);
    long sequence = Row.sequence(row, at);
    int bytes = Row.valueBytes(row, at);
    boolean digests = sink.payload() == SinkSpec.Payload.DIGEST;
    boolean whole = digests ? bytes == Integer.BYTES : bytes >= 0;
    int crc = digests && whole ? row.getInt(at + Row.HEAD) : Stamp.crc(row.position(at + Row.HEAD));
    boolean intact = whole && Stamp.checksum(crc, origin, sequence) == Row.checksum(row, at);
    found.add(
        origin, Row.topic(row, at), Row.partition(row, at), sequence, Row.ordinal(row, at), intact);
  }
}
