package io.lagdrill.runtime.audit;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.drill.message.Stamp;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.infra.postgres.PostgresAccess;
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

  /** The server's time goes by the column, so the three that name a stream come as one. */
  private static final String COLUMNS =
      "sequence, ordinal, (producer::int8 << 32) | ((topic::int << 16) | partition), checksum,"
          + " value";

  /**
   * In COPY's binary format: the bytes before the first row, and those of a row before its value.
   */
  private static final int OPENING = 19;

  private static final int HEAD = 50;
  private static final int MOST_PARTS = 4;
  private static final long SMALLEST_PART_PAGES = 1000;

  FoundMessages read() throws SQLException, InterruptedException {
    long pages = pages();
    int parts =
        (int)
            Math.max(
                1,
                Math.min(
                    Math.min(MOST_PARTS, Runtime.getRuntime().availableProcessors()),
                    pages / SMALLEST_PART_PAGES));
    List<Callable<FoundMessages>> scans = new ArrayList<>();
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
      FoundMessages all = new FoundMessages(ledger);
      for (Future<FoundMessages> scan : threads.invokeAll(scans)) {
        all.plus(scan.get());
      }
      return all;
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

  private FoundMessages read(String rows) throws SQLException {
    FoundMessages found = new FoundMessages(ledger);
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
                      .formatted(COLUMNS, table, rows));
      // The server sends a row a message. The opening comes with the first, the closing on its own.
      int at = OPENING;
      for (byte[] message = copy.readFromCopy(); message != null; message = copy.readFromCopy()) {
        checkCancelled.run();
        if (message.length - at >= HEAD) {
          note(ByteBuffer.wrap(message), at, found);
        }
        at = 0;
      }
    }
    return found;
  }

  /** A row is a count of fields, then each field's length and bytes. */
  private void note(ByteBuffer row, int at, FoundMessages found) {
    long sequence = row.getLong(at + 6);
    long ordinal = row.getLong(at + 18);
    int origin = row.getInt(at + 30);
    short topic = row.getShort(at + 34);
    short partition = row.getShort(at + 36);
    int checksum = row.getInt(at + 42);
    int bytes = row.getInt(at + 46);
    boolean digests = sink.payload() == SinkSpec.Payload.DIGEST;
    boolean whole = digests ? bytes == Integer.BYTES : bytes >= 0;
    int crc = digests && whole ? row.getInt(at + HEAD) : Stamp.crc(row.position(at + HEAD));
    boolean intact = whole && Stamp.checksum(crc, origin, sequence) == checksum;
    found.add(origin, topic, partition, sequence, ordinal, intact);
  }
}
