package io.lagdrill.infra.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.testing.TestServers;
import io.lagdrill.testing.TestSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckpointsIT {
  private final Drill drill =
      DrillLoader.parse(
          """
          name: fenced
          workload: {rate: 100/s, sizes: 100B, topics: {orders: {partitions: 2}}}
          groups: {billing: {sink: {mode: copy}}}
          phases: [{backlog: {until: 1k}}, {recovery: {budget: 1m}}]
          """);
  private final String id = RunNames.newId();
  private final RunNames names = RunNames.of(drill, id, id);
  private final CheckpointTable checkpoints = new CheckpointTable(names, "billing");
  private final List<TopicPartition> partitions =
      IntStream.range(0, 2)
          .mapToObj(partition -> new TopicPartition(names.topic("orders"), partition))
          .toList();

  /** The last update is sent with the COMMIT and the others before it, so both are tested. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aWriterThatWasOvertakenOnOnePartitionCommitsNothing(int overtaken) throws Exception {
    PostgresAccess postgres = TestServers.shared().servers().postgres();
    SinkSchema.create(postgres, drill, names, progress -> {});
    String rows = "SELECT count(*) FROM " + names.table("billing");
    TopicPartition lost = partitions.get(overtaken);
    TopicPartition kept = partitions.get(1 - overtaken);
    Checkpoint first = new Checkpoint(7, 0, 7, 1);
    try (Connection connection = postgres.connect()) {
      connection.setAutoCommit(false);
      assertThat(write(connection, List.of(lost), first)).isEmpty();
      assertThat(TestSql.number(rows)).isOne();

      assertThat(write(connection, partitions, new Checkpoint(9, 0, 9, 1))).containsExactly(lost);
      assertThat(write(connection, List.of(kept), first)).isEmpty();
      assertThat(TestSql.number(rows)).isEqualTo(2);

      Checkpoint second = new Checkpoint(9, 0, 9, 2);
      assertThat(write(connection, partitions, second)).isEmpty();
      assertThat(TestSql.number(rows)).isEqualTo(3);
      assertThat(checkpoints.read(connection).values()).containsExactly(second, second);
      SinkSchema.drop(connection, names.schema());
      connection.commit();
    }
  }

  private List<TopicPartition> write(
      Connection connection, List<TopicPartition> moved, Checkpoint to) throws SQLException {
    try (Statement insert = connection.createStatement()) {
      insert.execute("INSERT INTO " + names.table("billing") + " VALUES (0, 0, 0, 0, 0, 0, 0)");
    }
    Map<TopicPartition, Checkpoint> moves = new HashMap<>();
    moved.forEach(partition -> moves.put(partition, to));
    return checkpoints.commit(connection, moves);
  }
}
