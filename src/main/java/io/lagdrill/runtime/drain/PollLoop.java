package io.lagdrill.runtime.drain;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.lagdrill.engine.protocol.GroupTally;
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
 * A consumer's first thread: polls, queues rows for the writer, and tells Kafka what has been
 * written. Whenever it cannot take more, it pauses its partitions and keeps polling, so that it
 * stays in its group however long the database is away.
 */
final class PollLoop implements ConsumerRebalanceListener {
  private static final Logger LOG = Logger.getLogger(PollLoop.class.getName());
  private static final Duration POLL = Duration.ofMillis(50);
  private static final Duration BROKER_CALL = Duration.ofSeconds(2);
  private static final long COMMIT_INTERVAL_NANOS = 250_000_000;

  private final KafkaConsumer<ByteBuffer, ByteBuffer> consumer;
  private final List<String> allTopics;
  private final GroupContext context;
  private final RecordQueue recordQueue;
  private final ConsumerControl control;
  private final Map<TopicPartition, PartitionLease> claims = new HashMap<>();
  private long lastCommitNanos = System.nanoTime() - COMMIT_INTERVAL_NANOS;
  private boolean committing;
  private volatile boolean owner;

  /** {@code allTopics} are the run's, on the cluster and in the drill's order. */
  PollLoop(
      KafkaConsumer<ByteBuffer, ByteBuffer> consumer,
      List<String> allTopics,
      GroupContext context,
      RecordQueue recordQueue,
      ConsumerControl control) {
    this.consumer = consumer;
    this.allTopics = allTopics;
    this.context = context;
    this.recordQueue = recordQueue;
    this.control = control;
  }

  boolean holdsPartitions() {
    return owner;
  }

  void run() throws InterruptedException {
    while (!control.leaving()) {
      control.sleepWhileStalled();
      try {
        turn();
      } catch (RetriableException e) {
        LOG.log(Level.INFO, "the brokers did not answer in time", e);
      }
    }
  }

  private void turn() throws InterruptedException {
    boolean running = context.running();
    boolean room =
        !running || recordQueue.awaitRoom(context.order.sink().transactionRows(), patience());
    List<TopicPartition> open = new ArrayList<>();
    List<TopicPartition> shut = new ArrayList<>();
    claims.replaceAll((partition, lease) -> lease.isVoid ? lease(partition) : lease);
    if (context.store == null) {
      readCommittedOffsets();
    }
    for (PartitionLease lease : claims.values()) {
      (position(lease) && running && room ? open : shut).add(lease.partition);
    }
    // Either call wakes the newer protocol's network thread, so neither is made without need.
    Set<TopicPartition> paused = consumer.paused();
    open.retainAll(paused);
    shut.removeAll(paused);
    if (!open.isEmpty()) {
      consumer.resume(open);
    }
    if (!shut.isEmpty()) {
      consumer.pause(shut);
    }
    commit();
    try {
      queue(consumer.poll(room ? POLL : Duration.ZERO));
    } catch (OffsetOutOfRangeException e) {
      findTheLog(e);
    }
  }

  /**
   * Milliseconds to wait for room: with none, there is little to poll for until a commit is due.
   */
  private long patience() {
    long untilCommit = lastCommitNanos + COMMIT_INTERVAL_NANOS - System.nanoTime();
    return Math.max(POLL.toMillis(), TimeUnit.NANOSECONDS.toMillis(untilCommit) + 1);
  }

  private PartitionLease lease(TopicPartition partition) {
    PartitionLease lease = new PartitionLease(partition, allTopics.indexOf(partition.topic()));
    if (context.store != null) {
      recordQueue.ask(lease);
    }
    return lease;
  }

  /** With no database, Kafka's own offsets are the checkpoints. */
  private void readCommittedOffsets() {
    Set<TopicPartition> unread =
        claims.values().stream()
            .filter(lease -> lease.written == null)
            .map(lease -> lease.partition)
            .collect(toSet());
    if (!unread.isEmpty()) {
      Map<TopicPartition, OffsetAndMetadata> committed = consumer.committed(unread, BROKER_CALL);
      for (TopicPartition partition : unread) {
        OffsetAndMetadata position =
            requireNonNullElse(committed.get(partition), new OffsetAndMetadata(0));
        requireNonNull(claims.get(partition)).written = Checkpoint.at(position, 0, 0);
      }
    }
  }

  /** Seeks once the checkpoint is known, and says whether it is. */
  private boolean position(PartitionLease lease) {
    Checkpoint checkpoint = lease.written;
    if (checkpoint != null && !lease.positioned) {
      consumer.seek(lease.partition, checkpoint.position());
      lease.nextOrdinal = checkpoint.ordinal();
      lease.nextOffset = checkpoint.offset();
      lease.positioned = true;
    }
    return lease.positioned;
  }

  /** Next offsets, not records, say how far a poll went: transaction markers take offsets too. */
  private void queue(ConsumerRecords<ByteBuffer, ByteBuffer> polled) {
    context.meter.add(GroupTally.Counter.POLLS, polled.isEmpty() ? 0 : 1);
    polled
        .nextOffsets()
        .forEach(
            (partition, next) -> {
              PartitionLease lease = claims.get(partition);
              if (lease != null && lease.positioned && next.offset() != lease.nextOffset) {
                queue(lease, polled.records(partition), next);
              }
            });
  }

  private void queue(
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
      add(
          lease,
          records.subList(from, to),
          new OffsetAndMetadata(last.offset() + 1, last.leaderEpoch(), ""));
      from = to;
    }
    add(lease, records.subList(from, records.size()), next);
  }

  private static boolean sameEpoch(
      List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, int one, int other) {
    return records.get(one).leaderEpoch().equals(records.get(other).leaderEpoch());
  }

  private void add(
      PartitionLease lease,
      List<ConsumerRecord<ByteBuffer, ByteBuffer>> records,
      OffsetAndMetadata end) {
    RecordChunk chunk = new RecordChunk(lease, records, end, context.keep());
    lease.nextOffset = end.offset();
    // With no database to wait for, the writer has the time to do this.
    if (context.store != null) {
      chunk.unpack(context.meter);
    }
    recordQueue.add(chunk);
  }

  /** Retention or a truncation has taken the position away: goes on from what is left. */
  private void findTheLog(OffsetOutOfRangeException gone) {
    Map<TopicPartition, OffsetAndMetadata> divergent =
        gone instanceof LogTruncationException truncated ? truncated.divergentOffsets() : Map.of();
    Map<TopicPartition, Long> starts = consumer.beginningOffsets(gone.partitions(), BROKER_CALL);
    Map<TopicPartition, Long> ends = consumer.endOffsets(gone.partitions(), BROKER_CALL);
    gone.offsetOutOfRangePartitions()
        .forEach(
            (partition, offset) -> {
              long start = requireNonNull(starts.get(partition));
              long within = Math.max(start, Math.min(offset, requireNonNull(ends.get(partition))));
              OffsetAndMetadata position =
                  divergent.getOrDefault(partition, new OffsetAndMetadata(within));
              consumer.seek(partition, position);
              PartitionLease lease = claims.get(partition);
              if (lease != null && lease.positioned) {
                context.meter.add(GroupTally.Counter.VANISHED, Math.max(0, start - offset));
                add(lease, List.of(), position);
              }
            });
  }

  /** Follows the sink, so that ordinary lag monitors see the drill. */
  private void commit() {
    long now = System.nanoTime();
    long interval = recordQueue.isEmpty() ? COMMIT_INTERVAL_NANOS / 5 : COMMIT_INTERVAL_NANOS;
    if (committing || now - lastCommitNanos < interval) {
      return;
    }
    Map<PartitionLease, Checkpoint> news = news(claims.keySet());
    if (!news.isEmpty()) {
      lastCommitNanos = now;
      committing = true;
      consumer.commitAsync(
          offsets(news),
          (offsets, error) -> {
            committing = false;
            if (error == null) {
              news.forEach((lease, checkpoint) -> lease.toldToKafka = checkpoint);
            }
          });
    }
  }

  private Map<PartitionLease, Checkpoint> news(Collection<TopicPartition> partitions) {
    Map<PartitionLease, Checkpoint> news = new HashMap<>();
    for (TopicPartition partition : partitions) {
      PartitionLease lease = claims.get(partition);
      Checkpoint written = lease == null ? null : lease.written;
      if (lease != null && written != null && !written.equals(lease.toldToKafka)) {
        news.put(lease, written);
      }
    }
    return news;
  }

  private static Map<TopicPartition, OffsetAndMetadata> offsets(
      Map<PartitionLease, Checkpoint> news) {
    return news.entrySet().stream()
        .collect(toMap(entry -> entry.getKey().partition, entry -> entry.getValue().position()));
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    context.meter.add(GroupTally.Counter.ASSIGNMENTS, 1);
    // A pause does not outlast a rebalance, and nothing may be read before the checkpoint is.
    consumer.pause(partitions);
    for (TopicPartition partition : partitions) {
      consumer.seek(partition, 0);
      claims.put(partition, lease(partition));
    }
    owner = !claims.isEmpty();
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    Map<PartitionLease, Checkpoint> news = news(partitions);
    onPartitionsLost(partitions);
    if (!news.isEmpty() && !control.killed()) {
      try {
        consumer.commitSync(offsets(news), BROKER_CALL);
      } catch (KafkaException e) {
        LOG.log(Level.INFO, "the next owner will commit these offsets", e);
      }
    }
  }

  @Override
  public void onPartitionsLost(Collection<TopicPartition> partitions) {
    for (TopicPartition partition : partitions) {
      PartitionLease lease = claims.remove(partition);
      if (lease != null) {
        lease.isVoid = true;
      }
    }
    owner = !claims.isEmpty();
  }
}
