package io.lagdrill.runtime.drain;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.unit.Seconds;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.infra.postgres.Checkpoint;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.TopicPartition;

/**
 * A consumer's second thread: does its work and its writes, so that polling never waits on them.
 */
final class WriteLoop {

  private static final long IDLE_MILLIS = 200;

  private static final double LONGEST_WORK_SECONDS = 0.1;

  private final GroupContext context;
  private final RecordQueue recordQueue;
  private final ConsumerControl control;

  WriteLoop(GroupContext context, RecordQueue recordQueue, ConsumerControl control) {
    this.context = context;
    this.recordQueue = recordQueue;
    this.control = control;
  }

  void run() throws InterruptedException {
    while (!control.leaving()) {
      recordQueue.awaitWork(context.running(), IDLE_MILLIS);
      boolean fine = readCheckpoints(recordQueue.unread());
      if (context.store == null) {
        recordQueue.packed().forEach(chunk -> chunk.unpack(context.meter));
      }
      WriteBatch batch = recordQueue.peek(rowsInABatch(), context.spec.sink().transactionBytes());
      if (fine && context.running() && !batch.slices().isEmpty()) {
        process(batch);
      } else if (!fine) {
        control.nap(context.backoff.toNanos());
      }
    }
  }

  private boolean readCheckpoints(List<PartitionLease> claims) {
    GroupContext.Store store = context.store;
    if (claims.isEmpty() || store == null) {
      return true;
    }
    Optional<Map<TopicPartition, Checkpoint>> read =
        store
            .database()
            .attempt(
                connection -> {
                  Map<TopicPartition, Checkpoint> all = store.checkpoints().read(connection);
                  connection.commit();
                  return all;
                });
    read.ifPresent(
        all ->
            claims.forEach(
                lease ->
                    lease.written =
                        requireNonNull(
                            all.get(lease.partition),
                            () -> lease.partition + " has no checkpoint")));
    return read.isPresent();
  }

  private int rowsInABatch() {
    GroupOrder order = context.order;
    double rows = order.sink().transactionRows(order.cap());
    if (order.sink().bulk()) {
      rows = Math.min(rows, LONGEST_WORK_SECONDS / Seconds.of(context.spec.work()));
    }
    return (int) Math.max(1, rows);
  }

  private void process(WriteBatch batch) {
    BooleanSupplier giveUp = () -> control.leaving() || !context.running() || batch.hasVoidClaim();
    long start = System.nanoTime();
    control.nap(context.spec.work().toNanos() * batch.rows());
    context.meter.add(GroupTally.Counter.WORK_NANOS, System.nanoTime() - start);
    // Each try waits its turn, or all consumers would write at once when the database is back.
    while (admit(batch, giveUp)) {
      control.sleepWhileStalled();
      if (write(batch)) {
        return;
      }
      control.nap(context.backoff.toNanos());
    }
  }

  private boolean admit(WriteBatch batch, BooleanSupplier giveUp) {
    long start = System.nanoTime();
    boolean admitted = context.rateLimiter.admit(batch.rows(), () -> context.order.cap(), giveUp);
    context.meter.add(GroupTally.Counter.PACED_NANOS, System.nanoTime() - start);
    return admitted && !giveUp.getAsBoolean();
  }

  /**
   * False if it is to be tried again. That is safe even if the commit did land: the checkpoint has
   * then moved, so the next try misses, and the claim is read afresh.
   */
  private boolean write(WriteBatch batch) {
    SortedMap<PartitionLease, Checkpoint> moves = batch.moves();
    GroupContext.Store store = context.store;
    Optional<List<PartitionLease>> missed =
        store == null
            ? Optional.of(List.of())
            : store.database().attempt(connection -> transaction(store, connection, batch, moves));
    if (missed.isPresent() && missed.get().isEmpty()) {
      context.meter.committed(batch);
      moves.forEach((lease, checkpoint) -> lease.written = checkpoint);
      recordQueue.remove(batch);
    }
    missed.ifPresent(claims -> claims.forEach(lease -> lease.isVoid = true));
    return missed.isPresent();
  }

  /** The checkpoints come last, so that a write that hangs holds no lock on them. */
  private List<PartitionLease> transaction(
      GroupContext.Store store,
      Connection connection,
      WriteBatch batch,
      SortedMap<PartitionLease, Checkpoint> moves)
      throws SQLException {
    Sink.Written written =
        batch.rows() == 0 ? new Sink.Written(0, 0, 0) : store.sink().write(connection, batch);
    List<PartitionLease> missed = store.checkpoints().commit(connection, moves);
    // BEGIN is a statement too.
    context.meter.add(GroupTally.Counter.STATEMENTS, 1L + written.statements() + moves.size());
    if (missed.isEmpty()) {
      context.meter.add(GroupTally.Counter.REDELIVERED, written.suppressed());
      context.meter.add(GroupTally.Counter.REJECTED, written.rejected());
    }
    return missed;
  }
}
