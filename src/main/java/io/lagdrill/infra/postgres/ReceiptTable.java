package io.lagdrill.infra.postgres;

import io.lagdrill.engine.protocol.StreamId;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the receipts from which a {@link UserSqlSink} is audited. Consecutive messages of a stream
 * share a receipt, and a corrupt or rejected message gets its own.
 */
final class ReceiptTable {
  private final String insert;

  private record Receipt(
      SinkMessage first,
      SinkMessage last,
      boolean intact,
      @Nullable String rejection,
      int unchanged) {
    boolean continuedBy(Receipt next) {
      return intact
          && next.intact
          && rejection == null
          && next.rejection == null
          && next.first.sequence() == last.sequence() + 1;
    }
  }

  ReceiptTable(String table) {
    insert = "INSERT INTO " + table + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
  }

  void write(Connection connection, List<SinkMessage> messages, StatementOutcomes outcomes)
      throws SQLException {
    List<Receipt> receipts = new ArrayList<>();
    Map<StreamId, Receipt> open = new HashMap<>();
    for (SinkMessage message : messages) {
      open.merge(
          message.stream(),
          new Receipt(
              message,
              message,
              message.intact(),
              outcomes.rejected.get(message),
              outcomes.unchanged.contains(message) ? 1 : 0),
          (run, next) -> {
            if (run.continuedBy(next)) {
              return new Receipt(
                  run.first(), message, true, null, run.unchanged() + next.unchanged());
            }
            receipts.add(run);
            return next;
          });
    }
    receipts.addAll(open.values());
    try (PreparedStatement statement = connection.prepareStatement(insert)) {
      for (Receipt receipt : receipts) {
        SinkMessage first = receipt.first();
        statement.setInt(1, first.stream().topic());
        statement.setInt(2, first.stream().partition());
        statement.setInt(3, first.origin());
        statement.setLong(4, first.sequence());
        statement.setLong(5, receipt.last().sequence());
        statement.setLong(6, first.ordinal());
        statement.setLong(7, receipt.last().ordinal());
        statement.setLong(8, first.offset());
        statement.setBoolean(9, receipt.intact());
        statement.setString(10, receipt.rejection());
        statement.setBytes(11, receipt.rejection() == null ? null : first.value());
        statement.setObject(12, outcomes.counted ? receipt.unchanged() : null, Types.INTEGER);
        statement.addBatch();
      }
      statement.executeBatch();
    }
  }
}
