package io.lagdrill.runtime.drain;

import io.lagdrill.infra.postgres.Checkpoint;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's ownership of one partition, starting from one read of its checkpoint. The lease
 * becomes invalid when the partition is revoked or the stored checkpoint is not the expected one,
 * and its queued rows are then dropped.
 */
final class PartitionLease {
  final TopicPartition partition;

  /** The topic's position in the drill file, from 0. */
  final int topicIndex;

  /** The checkpoint that the sink last committed. It is null until it has been read. */
  volatile @Nullable Checkpoint written;

  volatile boolean invalid;

  /**
   * The polling thread sets this before the first chunk, and the thread that unpacks advances it.
   */
  long nextOrdinal;

  // Only the polling thread uses these.
  boolean positioned;
  long nextOffset;
  long committedOrdinal;
  @Nullable Checkpoint committedToKafka;

  PartitionLease(TopicPartition partition, int topicIndex) {
    this.partition = partition;
    this.topicIndex = topicIndex;
  }

  void committed(Checkpoint checkpoint) {
    committedToKafka = checkpoint;
    committedOrdinal = checkpoint.ordinal();
  }

  /** Returns the messages that were written under this lease since its last offset commit. */
  long uncommittedMessages() {
    Checkpoint last = written;
    return last == null || !positioned ? 0 : last.ordinal() - committedOrdinal;
  }
}
