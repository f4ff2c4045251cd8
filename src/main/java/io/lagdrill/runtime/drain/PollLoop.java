package io.lagdrill.runtime.drain;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.infra.kafka.ThrottleMeter;
import io.lagdrill.infra.postgres.Checkpoint;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/**
 * Polls Kafka, queues the records for the {@link WriteLoop}, and commits the offsets of what has
 * been written. When the queue is full it pauses its partitions and keeps polling, so that the
 * consumer stays in its group however long the database is unavailable.
 */
final class PollLoop implements ConsumerRebalanceListener {
  private static final Logger LOG = Logger.getLogger(PollLoop.class.getName());
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(50);
  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(2);
  private static final long COMMIT_INTERVAL_NANOS = 250_000_000;

  private final KafkaConsumer<ByteBuffer, ByteBuffer> consumer;
  private final List<String> allTopics;
  private final GroupContext context;
  private final RecordQueue queue;
  private final ConsumerStopFlags control;
  private final Map<TopicPartition, PartitionLease> leases = new HashMap<>();
  private final ThrottleMeter throttleMeter;
  private long lastCommitNanos = System.nanoTime() - COMMIT_INTERVAL_NANOS;
  private boolean committing;
  private volatile boolean ownsPartitions;

  /** Creates the loop. {@code allTopics} are the run's Kafka topics, in the drill file's order. */
  PollLoop(
      KafkaConsumer<ByteBuffer, ByteBuffer> consumer,
      List<String> allTopics,
      GroupContext context,
      RecordQueue queue,
      ConsumerStopFlags control) {
    this.consumer = consumer;
    this.allTopics = allTopics;
    this.context = context;
    this.queue = queue;
    this.control = control;
    throttleMeter = ThrottleMeter.of(consumer);
  }

  boolean ownsPartitions() {
    return ownsPartitions;
  }

  /** Counts the time for which quotas have held the consumer. Any thread may call this. */
  void recordThrottling() {
    context.metrics.add(GroupTally.Counter.THROTTLED_NANOS, throttleMeter.takeNanos());
  }

  void run() throws InterruptedException {
    while (!control.leaving()) {
      control.sleepWhileStalled();
      try {
        pollOnce();
      } catch (RetriableException e) {
        LOG.log(Level.INFO, "the brokers did not answer in time", e);
      }
    }
  }

  private void pollOnce() throws InterruptedException {
    boolean running = context.running();
    boolean hasRoom =
        !running || queue.awaitRoom(context.order.sink().transactionRows(), roomTimeoutMillis());
    List<TopicPartition> toResume = new ArrayList<>();
    List<TopicPartition> toPause = new ArrayList<>();
    leases.replaceAll((partition, lease) -> lease.invalid ? newLease(partition) : lease);
    if (context.writer == null) {
      readCommittedOffsets();
    }
    for (PartitionLease lease : leases.values()) {
      (seekIfReady(lease) && running && hasRoom ? toResume : toPause).add(lease.partition);
    }
    // Both calls wake the KIP-848 consumer's network thread, so they are made only when needed.
    Set<TopicPartition> paused = consumer.paused();
    toResume.retainAll(paused);
    toPause.removeAll(paused);
    if (!toResume.isEmpty()) {
      consumer.resume(toResume);
    }
    if (!toPause.isEmpty()) {
      consumer.pause(toPause);
    }
    commit();
    try {
      enqueue(consumer.poll(hasRoom ? POLL_TIMEOUT : Duration.ZERO));
    } catch (OffsetOutOfRangeException e) {
      resetPositions(e);
    }
  }

  /**
   * Returns how long to wait for room. With a full queue, no poll is needed until a commit is due.
   */
  private long roomTimeoutMillis() {
    long untilCommit = lastCommitNanos + COMMIT_INTERVAL_NANOS - System.nanoTime();
    return Math.max(POLL_TIMEOUT.toMillis(), TimeUnit.NANOSECONDS.toMillis(untilCommit) + 1);
  }

  private PartitionLease newLease(TopicPartition partition) {
    PartitionLease lease = new PartitionLease(partition, allTopics.indexOf(partition.topic()));
    if (context.writer != null) {
      queue.requestCheckpoint(lease);
    }
    return lease;
  }

  /** Reads Kafka's committed offsets, which serve as the checkpoints if there is no database. */
  private void readCommittedOffsets() {
    Set<TopicPartition> unread =
        leases.values().stream()
            .filter(lease -> lease.written == null)
            .map(lease -> lease.partition)
            .collect(toSet());
    if (!unread.isEmpty()) {
      Map<TopicPartition, OffsetAndMetadata> committed =
          consumer.committed(unread, REQUEST_TIMEOUT);
      for (TopicPartition partition : unread) {
        OffsetAndMetadata position =
            requireNonNullElse(committed.get(partition), new OffsetAndMetadata(0));
        requireNonNull(leases.get(partition)).written = Checkpoint.at(position, 0, 0);
      }
    }
  }

  /** Seeks to the checkpoint once it has been read, and returns whether the seek has been made. */
  private boolean seekIfReady(PartitionLease lease) {
    Checkpoint checkpoint = lease.written;
    if (checkpoint != null && !lease.positioned) {
      consumer.seek(lease.partition, checkpoint.position());
      lease.nextOrdinal = checkpoint.ordinal();
      lease.nextOffset = checkpoint.offset();
      lease.committedOrdinal = checkpoint.ordinal();
      lease.positioned = true;
    }
    return lease.positioned;
  }

  /**
   * Queues a poll's records. Progress is taken from the next offsets and not from the records,
   * because transaction markers take up offsets too.
   */
  private void enqueue(ConsumerRecords<ByteBuffer, ByteBuffer> polled) {
    context.metrics.add(GroupTally.Counter.POLLS, polled.isEmpty() ? 0 : 1);
    polled
        .nextOffsets()
        .forEach((partition, next) -> {
          PartitionLease lease = leases.get(partition);
          if (lease != null && lease.positioned && next.offset() != lease.nextOffset) {
            enqueue(lease, polled.records(partition), next);
          }
        });
  }

  private void enqueue(
      PartitionLease lease,
      List<ConsumerRecord<ByteBuffer, ByteBuffer>> records,
      OffsetAndMetadata next) {
    int from = 0;
    // A checkpoint inside a chunk takes the chunk's epoch, so a chunk ends where the epoch does.
    while (from < records.size() && !sameEpoch(records, from, records.size() - 1)) {
      int to = from + 1;
      while (sameEpoch(records, from, to)) {
        to++;
      }
      ConsumerRecord<ByteBuffer, ByteBuffer> last = records.get(to - 1);
      enqueueChunk(
          lease,
          records.subList(from, to),
          new OffsetAndMetadata(last.offset() + 1, last.leaderEpoch(), ""));
      from = to;
    }
    enqueueChunk(lease, records.subList(from, records.size()), next);
  }

  private static boolean sameEpoch(
      List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, int one, int other) {
    return records.get(one).leaderEpoch().equals(records.get(other).leaderEpoch());
  }

  private void enqueueChunk(
      PartitionLease lease,
      List<ConsumerRecord<ByteBuffer, ByteBuffer>> records,
      OffsetAndMetadata end) {
    RecordChunk chunk = new RecordChunk(lease, records, end, context.keep());
    lease.nextOffset = end.offset();
    // Without a database the writing thread has time to spare, so it unpacks the chunk instead.
    if (context.writer != null) {
      chunk.unpack(context.metrics);
    }
    queue.add(chunk);
  }

  /** Seeks to the nearest offset that still exists after retention or a log truncation. */
  private void resetPositions(OffsetOutOfRangeException error) {
    Map<TopicPartition, OffsetAndMetadata> divergent =
        error instanceof LogTruncationException truncated ? truncated.divergentOffsets() : Map.of();
    Map<TopicPartition, Long> starts =
        consumer.beginningOffsets(error.partitions(), REQUEST_TIMEOUT);
    Map<TopicPartition, Long> ends = consumer.endOffsets(error.partitions(), REQUEST_TIMEOUT);
    error
        .offsetOutOfRangePartitions()
        .forEach((partition, offset) -> {
          long start = requireNonNull(starts.get(partition));
          long nearest = Math.max(start, Math.min(offset, requireNonNull(ends.get(partition))));
          OffsetAndMetadata position =
              divergent.getOrDefault(partition, new OffsetAndMetadata(nearest));
          consumer.seek(partition, position);
          PartitionLease lease = leases.get(partition);
          if (lease != null && lease.positioned) {
            context.metrics.add(GroupTally.Counter.VANISHED, Math.max(0, start - offset));
            enqueueChunk(lease, List.of(), position);
          }
        });
  }

  /** Commits the sink's checkpoints to Kafka, so that ordinary lag monitors see the drill. */
  private void commit() {
    long now = System.nanoTime();
    long interval = queue.isEmpty() ? COMMIT_INTERVAL_NANOS / 5 : COMMIT_INTERVAL_NANOS;
    if (committing || now - lastCommitNanos < interval) {
      return;
    }
    Map<PartitionLease, Checkpoint> uncommitted = uncommitted(leases.keySet());
    if (!uncommitted.isEmpty()) {
      lastCommitNanos = now;
      committing = true;
      consumer.commitAsync(
          offsets(uncommitted),
          (offsets, error) -> {
            committing = false;
            if (error == null) {
              uncommitted.forEach(PartitionLease::committed);
            }
          });
    }
  }

  /** Returns the checkpoints that the sink has written and that are not yet committed to Kafka. */
  private Map<PartitionLease, Checkpoint> uncommitted(Collection<TopicPartition> partitions) {
    Map<PartitionLease, Checkpoint> uncommitted = new HashMap<>();
    for (TopicPartition partition : partitions) {
      PartitionLease lease = leases.get(partition);
      Checkpoint written = lease == null ? null : lease.written;
      if (lease != null && written != null && !written.equals(lease.committedToKafka)) {
        uncommitted.put(lease, written);
      }
    }
    return uncommitted;
  }

  private static Map<TopicPartition, OffsetAndMetadata> offsets(
      Map<PartitionLease, Checkpoint> uncommitted) {
    return uncommitted.entrySet().stream()
        .collect(toMap(entry -> entry.getKey().partition, entry -> entry.getValue().position()));
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    context.metrics.add(GroupTally.Counter.ASSIGNMENTS, 1);
    // A rebalance clears a pause, and no record may be fetched before the checkpoint is known.
    consumer.pause(partitions);
    for (TopicPartition partition : partitions) {
      consumer.seek(partition, 0);
      leases.put(partition, newLease(partition));
    }
    ownsPartitions = !leases.isEmpty();
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    Map<PartitionLease, Checkpoint> uncommitted = uncommitted(partitions);
    List<PartitionLease> ended = endLeases(partitions);
    if (!uncommitted.isEmpty() && !control.killed()) {
      try {
        consumer.commitSync(offsets(uncommitted), REQUEST_TIMEOUT);
        return;
      } catch (KafkaException e) {
        LOG.log(
            Level.INFO,
            "cannot commit the offsets of revoked partitions; their next owner will",
            e);
      }
    }
    if (!uncommitted.isEmpty()) {
      countRedeliveries(ended);
    }
  }

  @Override
  public void onPartitionsLost(Collection<TopicPartition> partitions) {
    countRedeliveries(endLeases(partitions));
  }

  /** Gives up the partitions that are left, without a commit, once the loop has ended. */
  void abandonPartitions() {
    onPartitionsLost(List.copyOf(leases.keySet()));
  }

  /**
   * Counts the messages that were written but whose offsets Kafka never got. lagdrill's next owner
   * skips them by its checkpoint, whereas an ordinary consumer would process them again.
   */
  private void countRedeliveries(List<PartitionLease> ended) {
    context.metrics.add(
        GroupTally.Counter.REDELIVERED,
        ended.stream().mapToLong(PartitionLease::uncommittedMessages).sum());
  }

  private List<PartitionLease> endLeases(Collection<TopicPartition> partitions) {
    List<PartitionLease> ended = new ArrayList<>();
    for (TopicPartition partition : partitions) {
      PartitionLease lease = leases.remove(partition);
      if (lease != null) {
        lease.invalid = true;
        ended.add(lease);
      }
    }
    ownsPartitions = !leases.isEmpty();
    return ended;
  }
}
