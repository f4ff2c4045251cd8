package io.lagdrill.infra.postgres;

import static java.util.Objects.requireNonNull;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads and advances one group's rows of the checkpoint table. A row advances only from the version
 * that its writer last saw, which fences off a consumer that has lost the partition.
 */
public final class CheckpointTable {
  private static final String CHECK_VIOLATION = "23514";

  private final RunNames names;
  private final List<String> topics;
  private final String group;
  private final String sink;
  private final String table;
  private final String advanceSql;
  private final String advanceAndCommitSql;

  /** All writers lock the rows in this order, so that they cannot deadlock. */
  private final Comparator<TopicPartition> lockOrder =
      Comparator.comparingInt(this::topicIndex).thenComparingInt(TopicPartition::partition);

  public CheckpointTable(RunNames names, String group) {
    this.names = names;
    this.group = group;
    topics = List.copyOf(names.topics().values());
    sink = requireNonNull(names.tables().get(group), group);
    table = names.schema() + "._checkpoints";
    // The timeout frees the row if this client vanishes before its commit. It is set for the
    // transaction alone, which a pooler allows.
    advanceSql =
        "UPDATE "
            + table
            + " SET kafka_offset = ?, leader_epoch = ?, ordinal = ?,"
            + " version = CASE version WHEN ? THEN version + 1 ELSE -1 END"
            + " WHERE sink = ? AND topic = ? AND partition = ?"
            + " AND set_config('idle_in_transaction_session_timeout', '15s', true) IS NOT NULL";
    advanceAndCommitSql = advanceSql + "; COMMIT";
  }

  /** Inserts a checkpoint at offset 0 for each partition that the group reads. */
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

  /** Reads the checkpoints on a new connection. */
  public Map<TopicPartition, Checkpoint> read(PostgresAccess postgres) throws SQLException {
    try (Connection connection = postgres.connect()) {
      return read(connection);
    }
  }

  Map<TopicPartition, Checkpoint> read(Connection connection) throws SQLException {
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
   * Advances the checkpoints and commits the transaction. If any stored version is not the expected
   * one, it rolls back instead and returns those partitions.
   */
  List<TopicPartition> commit(Connection connection, Map<TopicPartition, Checkpoint> moves)
      throws SQLException {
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
      List<TopicPartition> conflicts = new ArrayList<>();
      moves.forEach((partition, to) -> {
        if (requireNonNull(stored.get(partition)).version() != to.version() - 1) {
          conflicts.add(partition);
        }
      });
      if (conflicts.isEmpty()) {
        throw e;
      }
      return List.copyOf(conflicts);
    }
  }

  /**
   * The last update is sent with the COMMIT, so that a batch from one partition takes no more round
   * trips than an ordinary consumer's. A version conflict violates the table's check constraint,
   * and the server then skips the COMMIT.
   */
  private void advanceAndCommit(Connection connection, Map<TopicPartition, Checkpoint> moves)
      throws SQLException {
    List<TopicPartition> partitions = new ArrayList<>(moves.keySet());
    partitions.sort(lockOrder);
    TopicPartition last = partitions.remove(partitions.size() - 1);
    if (!partitions.isEmpty()) {
      try (PreparedStatement update = connection.prepareStatement(advanceSql)) {
        for (TopicPartition partition : partitions) {
          bind(update, partition, requireNonNull(moves.get(partition)));
          update.addBatch();
        }
        for (int updated : update.executeBatch()) {
          requireRow(updated);
        }
      }
    }
    try (PreparedStatement update = connection.prepareStatement(advanceAndCommitSql)) {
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

  private void bind(PreparedStatement update, TopicPartition partition, Checkpoint to)
      throws SQLException {
    update.setLong(1, to.offset());
    update.setInt(2, to.leaderEpoch());
    update.setLong(3, to.ordinal());
    update.setLong(4, to.version() - 1);
    update.setString(5, sink);
    update.setShort(6, (short) topicIndex(partition));
    update.setShort(7, (short) partition.partition());
  }

  private int topicIndex(TopicPartition partition) {
    return topics.indexOf(partition.topic());
  }
}
