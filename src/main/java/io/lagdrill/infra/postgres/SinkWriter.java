package io.lagdrill.infra.postgres;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.engine.protocol.GroupTally;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;

/**
 * Runs one group's transactions. Each writes a batch through the group's {@link Sink} and advances
 * the checkpoints with it, so that a message is stored exactly once. The group's consumers share
 * one instance.
 */
public final class SinkWriter {
  private final Sink sink;
  private final CheckpointTable checkpointTable;
  private final CircuitBreakerPool pool;
  private final SinkMetrics metrics;

  public SinkWriter(
      PostgresAccess postgres,
      Drill drill,
      RunNames names,
      String group,
      Function<String, TopicFormats> formats,
      int poolSize,
      SinkMetrics metrics) {
    this.metrics = metrics;
    sink = Sink.of(new Sink.Context(drill, names, group, formats));
    checkpointTable = new CheckpointTable(names, group);
    pool =
        new CircuitBreakerPool(
            postgres, names.sinkApplicationName(group), drill.breaker(), poolSize, metrics);
  }

  /** Returns the writer's connection pool, which the caller must close. */
  public CircuitBreakerPool pool() {
    return pool;
  }

  /** Returns the group's checkpoints, or empty if the breaker is open or the read failed. */
  public Optional<Map<TopicPartition, Checkpoint>> readCheckpoints() {
    return pool.attempt(connection -> {
      Map<TopicPartition, Checkpoint> checkpoints = checkpointTable.read(connection);
      connection.commit();
      return checkpoints;
    });
  }

  /**
   * Writes the rows and the new checkpoints in one transaction.
   *
   * @return the partitions whose stored checkpoint was not the expected one. The transaction was
   *     committed if there are none, and rolled back otherwise. The result is absent if the breaker
   *     is open or the write failed, in which case it may still have been committed.
   */
  public Optional<List<TopicPartition>> write(
      List<? extends SinkRows.Slice> slices, Map<TopicPartition, Checkpoint> checkpoints) {
    return pool.attempt(connection -> write(connection, slices, checkpoints));
  }

  /** The checkpoints are updated last, so that a write that hangs holds no lock on them. */
  private List<TopicPartition> write(
      Connection connection,
      List<? extends SinkRows.Slice> slices,
      Map<TopicPartition, Checkpoint> checkpoints)
      throws SQLException {
    boolean hasRows = slices.stream().anyMatch(slice -> slice.from() < slice.to());
    Sink.Result result = hasRows ? sink.write(connection, slices) : Sink.Result.EMPTY;
    List<TopicPartition> conflicts = checkpointTable.commit(connection, checkpoints);
    // BEGIN is a statement too.
    metrics.add(GroupTally.Counter.STATEMENTS, 1L + result.statements() + checkpoints.size());
    if (conflicts.isEmpty()) {
      metrics.add(GroupTally.Counter.REDELIVERED, result.duplicates());
      metrics.add(GroupTally.Counter.REJECTED, result.rejected());
    }
    return conflicts;
  }
}
