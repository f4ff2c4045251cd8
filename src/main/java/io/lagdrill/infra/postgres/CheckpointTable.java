package io.lagdrill.infra.postgres;

import static java.util.Objects.requireNonNull;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.runtime.drain.PartitionLease;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.apache.kafka.common.TopicPartition;

/** One group's rows of the checkpoint table. */
public final class CheckpointTable {
  private static final String CHECK_VIOLATION = "23514";

  private final RunNames names;
  private final List<String> topics;
  private final String group;
  private final String sink;
  private final String table;
  private final String advance;
  private final String advanceAndCommit;

  public CheckpointTable(RunNames names, String group) {
    this.names = names;
    this.group = group;
    topics = List.copyOf(names.topics().values());
    sink = requireNonNull(names.tables().get(group), group);
    table = names.schema() + "._checkpoints";
    // The timeout frees the row if this client vanishes before its commit. It is set for the
    // transaction alone, which a pooler allows.
    advance =
        "UPDATE "
            + table
            + " SET kafka_offset = ?, leader_epoch = ?, ordinal = ?,"
            + " version = CASE version WHEN ? THEN version + 1 ELSE -1 END"
            + " WHERE sink = ? AND topic = ? AND partition = ?"
            + " AND set_config('idle_in_transaction_session_timeout', '15s', true) IS NOT NULL";
    advanceAndCommit = advance + "; COMMIT";
  }

  void create(Connection connection, Drill drill) throws SQLException {
    try (PreparedStatement insert =
        connection.prepareStatement(
            "INSERT INTO "
                + table
                + " (sink, topic, partition) SELECT ?, ?, generate_series(0, ? - 1)")) {
      for (String topic : drill.topicsOf(group)) {
        insert.setString(1, sink);
        insert.setInt(2, topics.indexOf(names.topic(topic)));
        insert.setInt(3, drill.workload().topic(topic).partitions());
        insert.execute();
      }
    }
  }

  public Map<TopicPartition, Checkpoint> read(Connection connection) throws SQLException {
    Map<TopicPartition, Checkpoint> checkpoints = new HashMap<>();
    try (PreparedStatement select =
        connection.prepareStatement(
            "SELECT topic, partition, kafka_offset, leader_epoch, ordinal, version FROM "
                + table
                + " WHERE sink = ?")) {
      select.setString(1, sink);
      try (ResultSet rows = select.executeQuery()) {
        while (rows.next()) {
          checkpoints.put(
              new TopicPartition(topics.get(rows.getInt(1)), rows.getInt(2)),
              new Checkpoint(rows.getLong(3), rows.getInt(4), rows.getLong(5), rows.getLong(6)));
        }
      }
    }
    return checkpoints;
  }

  /**
   * Ends the transaction. It commits with the checkpoints moved; or, if someone else has moved any
   * of them, it rolls back and gives their claims.
   */
  public List<PartitionLease> commit(
      Connection connection, SortedMap<PartitionLease, Checkpoint> moves) throws SQLException {
    try {
      advanceAndCommit(connection, moves);
      return List.of();
    } catch (SQLException e) {
      if (!CHECK_VIOLATION.equals(e.getSQLState())) {
        throw e;
      }
      connection.rollback();
      Map<TopicPartition, Checkpoint> stored = read(connection);
      connection.rollback();
      List<PartitionLease> missed = new ArrayList<>();
      moves.forEach(
          (lease, to) -> {
            if (requireNonNull(stored.get(lease.partition)).version() != to.version() - 1) {
              missed.add(lease);
            }
          });
      if (missed.isEmpty()) {
        throw e;
      }
      return missed;
    }
  }

  /**
   * The last move travels with the COMMIT, so that a batch from one partition takes no more round
   * trips than an ordinary consumer's. A miss breaks the table's check, and the server then skips
   * the COMMIT.
   */
  private void advanceAndCommit(Connection connection, SortedMap<PartitionLease, Checkpoint> moves)
      throws SQLException {
    PartitionLease last = moves.lastKey();
    if (moves.size() > 1) {
      try (PreparedStatement update = connection.prepareStatement(advance)) {
        for (Map.Entry<PartitionLease, Checkpoint> move : moves.headMap(last).entrySet()) {
          bind(update, move.getKey(), move.getValue());
          update.addBatch();
        }
        for (int updated : update.executeBatch()) {
          requireRow(updated);
        }
      }
    }
    try (PreparedStatement update = connection.prepareStatement(advanceAndCommit)) {
      bind(update, last, requireNonNull(moves.get(last)));
      update.execute();
      requireRow(update.getUpdateCount());
    }
  }

  private void requireRow(int updated) {
    if (updated == 0) {
      throw new IllegalStateException("a checkpoint has been deleted from " + table);
    }
  }

  private void bind(PreparedStatement update, PartitionLease lease, Checkpoint to)
      throws SQLException {
    update.setLong(1, to.offset());
    update.setInt(2, to.leaderEpoch());
    update.setLong(3, to.ordinal());
    update.setLong(4, to.version() - 1);
    update.setString(5, sink);
    update.setShort(6, lease.topic);
    update.setShort(7, (short) lease.partition.partition());
  }
}
