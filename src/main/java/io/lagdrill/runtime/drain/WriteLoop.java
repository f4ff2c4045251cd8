package io.lagdrill.runtime.drain;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.unit.Seconds;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.infra.postgres.Checkpoint;
import io.lagdrill.infra.postgres.SinkWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.TopicPartition;

/**
 * Takes batches from a consumer's queue, spends the group's {@code work} time on them, waits for
 * the rate limiter and writes them. It has its own thread, so that polling never waits for any of
 * that.
 */
final class WriteLoop {

  private static final long IDLE_MILLIS = 200;

  private static final double MAX_WORK_SECONDS = 0.1;

  private final GroupContext context;
  private final RecordQueue queue;
  private final ConsumerStopFlags control;

  WriteLoop(GroupContext context, RecordQueue queue, ConsumerStopFlags control) {
    this.context = context;
    this.queue = queue;
    this.control = control;
  }

  void run() throws InterruptedException {
    while (!control.leaving()) {
      queue.awaitWork(context.running(), IDLE_MILLIS);
      boolean checkpointsRead = readCheckpoints(queue.awaitingCheckpoint());
      if (context.writer == null) {
        queue.packed().forEach(chunk -> chunk.unpack(context.metrics));
      }
      WriteBatch batch = queue.peek(maxBatchRows(), context.spec.sink().transactionBytes());
      if (checkpointsRead && context.running() && !batch.slices().isEmpty()) {
        process(batch);
      } else if (!checkpointsRead) {
        backOff();
      }
    }
  }

  /** Gives each new lease its checkpoint. Returns false if the database could not be read. */
  private boolean readCheckpoints(List<PartitionLease> leases) {
    SinkWriter writer = context.writer;
    if (leases.isEmpty() || writer == null) {
      return true;
    }
    Optional<Map<TopicPartition, Checkpoint>> stored = writer.readCheckpoints();
    if (stored.isEmpty()) {
      return false;
    }
    for (PartitionLease lease : leases) {
      lease.written =
          requireNonNull(
              stored.get().get(lease.partition), () -> lease.partition + " has no checkpoint");
    }
    return true;
  }

  private int maxBatchRows() {
    GroupOrder order = context.order;
    double rows = order.sink().transactionRows(order.cap());
    if (order.sink().bulk()) {
      rows = Math.min(rows, MAX_WORK_SECONDS / Seconds.of(context.spec.work()));
    }
    return (int) Math.max(1, rows);
  }

  private void process(WriteBatch batch) {
    BooleanSupplier cancelled =
        () -> control.leaving() || !context.running() || batch.hasInvalidLease();
    long start = System.nanoTime();
    control.sleepNanos(context.spec.work().toNanos() * batch.rows());
    context.metrics.add(GroupTally.Counter.WORK_NANOS, System.nanoTime() - start);
    // Retries are rate-limited too, or all consumers would write at once when the database is back.
    while (acquire(batch, cancelled)) {
      control.sleepWhileStalled();
      if (write(batch)) {
        return;
      }
      backOff();
    }
  }

  private void backOff() {
    long start = System.nanoTime();
    control.sleepNanos(context.backoff.toNanos());
    context.metrics.add(GroupTally.Counter.BACKOFF_NANOS, System.nanoTime() - start);
  }

  private boolean acquire(WriteBatch batch, BooleanSupplier cancelled) {
    long start = System.nanoTime();
    boolean acquired =
        context.rateLimiter.acquire(batch.rows(), () -> context.order.cap(), cancelled);
    context.metrics.add(GroupTally.Counter.PACED_NANOS, System.nanoTime() - start);
    return acquired && !cancelled.getAsBoolean();
  }

  /**
   * Returns false if the write must be retried. That is safe even if the commit did land: the
   * checkpoint has then moved, so the retry conflicts and a new lease reads the checkpoint again.
   */
  private boolean write(WriteBatch batch) {
    Map<TopicPartition, Checkpoint> checkpoints = batch.checkpoints();
    SinkWriter writer = context.writer;
    Optional<List<TopicPartition>> result =
        writer == null ? Optional.of(List.of()) : writer.write(batch.slices(), checkpoints);
    if (result.isEmpty()) {
      return false;
    }
    List<TopicPartition> conflicts = result.get();
    if (conflicts.isEmpty()) {
      context.metrics.recordCommit(batch);
      batch.forEachLease(lease -> lease.written = checkpoints.get(lease.partition));
      queue.remove(batch);
    } else {
      for (WriteBatch.Slice slice : batch.slices()) {
        if (conflicts.contains(slice.chunk().lease.partition)) {
          // An earlier attempt or the next owner has written these rows, and only the checkpoint
          // kept them from being written again.
          context.metrics.add(GroupTally.Counter.REDELIVERED, slice.to() - slice.from());
          slice.chunk().lease.invalid = true;
        }
      }
    }
    return true;
  }
}
