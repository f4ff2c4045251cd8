package io.lagdrill.runtime.drain;

import io.lagdrill.infra.postgres.Checkpoint;
import java.util.Comparator;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's hold on one partition, from one reading of its checkpoint. When the partition is
 * taken away or the checkpoint has moved, the claim is void and its rows are dropped.
 */
public final class PartitionLease {
  /** Writers lock checkpoints in this order, so that two of them cannot deadlock. */
  static final Comparator<PartitionLease> LOCK_ORDER =
      Comparator.<PartitionLease>comparingInt(lease -> lease.topic)
          .thenComparingInt(lease -> lease.partition.partition());

  public final TopicPartition partition;
  public final short topic;

  /** What the sink has committed; null until it has been read. The writer sets it. */
  volatile @Nullable Checkpoint written;

  volatile boolean isVoid;

  /** Set before the first chunk is made, and then moved by the thread that unpacks. */
  long nextOrdinal;

  // The polling thread's own.
  boolean positioned;
  long nextOffset;
  @Nullable Checkpoint toldToKafka;

  PartitionLease(TopicPartition partition, int topic) {
    this.partition = partition;
    this.topic = (short) topic;
  }
}
