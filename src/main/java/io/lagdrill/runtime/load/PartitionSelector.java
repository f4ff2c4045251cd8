package io.lagdrill.runtime.load;

import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the partition of each message that one producer sends to one topic. A message with a key
 * goes where Kafka's default partitioner would put it.
 *
 * <p>Messages without a key use sticky round-robin. The selector stays on a partition for a run of
 * messages, which fills batches, and gives every partition the same run length in each round, which
 * keeps the partitions level.
 */
final class PartitionSelector {
  private static final double MAX_RUN_SECONDS = 0.02;

  final String topic;

  private final ProducerLedger.StreamLedger[] streams;
  private final double messagesPerBatch;
  private int partition;
  private int positionInRound;
  private int runLength;
  private int leftInRun;

  PartitionSelector(
      String topic,
      ProducerLedger.StreamLedger[] streams,
      double messagesPerBatch,
      double startFraction) {
    this.topic = topic;

    this.streams = streams;
    this.messagesPerBatch = messagesPerBatch;
    partition = (int) (startFraction * streams.length);
  }

  /** Returns the stream of the next message. {@code share} is this topic's share of the load. */
  ProducerLedger.StreamLedger next(byte @Nullable [] key, MessageQuota sendQuota, double share) {
    if (key != null) {
      return streams[Utils.toPositive(Utils.murmur2(key)) % streams.length];
    }
    if (leftInRun == 0) {
      if (positionInRound == 0) {
        // A run is at most one batch. It is shorter at a low rate, and as the quota runs out, so
        // that no partition gets far ahead.
        double byRate = sendQuota.perSecond() * share * MAX_RUN_SECONDS;
        double byQuota = sendQuota.remaining() * share / streams.length / 4;
        runLength = (int) Math.max(1, Math.min(messagesPerBatch, Math.min(byRate, byQuota)));
      }
      positionInRound = (positionInRound + 1) % streams.length;
      partition = (partition + 1) % streams.length;
      leftInRun = runLength;
    }
    leftInRun--;
    return streams[partition];
  }
}
