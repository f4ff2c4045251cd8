package io.lagdrill.drain;

import static java.util.Objects.requireNonNull;

import io.lagdrill.clients.RunNames;
import io.lagdrill.drill.Drill;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** One group's rows of the checkpoint table. */
public final class Checkpoints {
  private final RunNames names;
  private final List<String> topics;
  private final String group;
  private final String sink;
  private final String table;
  private final String advance;

  public Checkpoints(RunNames names, String group) {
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
            + " SET kafka_offset = ?, leader_epoch = ?, ordinal = ?, version = version + 1"
            + " WHERE sink = ? AND topic = ? AND partition = ? AND version = ?"
            + " AND set_config('idle_in_transaction_session_timeout', '15s', true) IS NOT NULL";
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

  /** Compares and sets, and gives the claims whose checkpoints someone else has moved. */
  List<Claim> advance(Connection connection, SortedMap<Claim, Checkpoint> moves)
      throws SQLException {
    try (PreparedStatement update = connection.prepareStatement(advance)) {
      for (Map.Entry<Claim, Checkpoint> move : moves.entrySet()) {
        Checkpoint to = move.getValue();
        update.setLong(1, to.offset());
        update.setInt(2, to.leaderEpoch());
        update.setLong(3, to.ordinal());
        update.setString(4, sink);
        update.setShort(5, move.getKey().topic);
        update.setShort(6, (short) move.getKey().partition.partition());
        update.setLong(7, to.version() - 1);
        update.addBatch();
      }
      int[] updated = update.executeBatch();
      List<Claim> claims = List.copyOf(moves.keySet());
      return IntStream.range(0, updated.length)
          .filter(i -> updated[i] == 0)
          .mapToObj(claims::get)
          .toList();
    }
  }
}
