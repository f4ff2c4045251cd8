package io.lagdrill.runtime.load;

import io.lagdrill.drill.message.MessageGenerator;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * One producer's way into one topic. It stays on a partition for a run of messages, which fills
 * batches, and gives every partition the same run in each round, which keeps them level. A message
 * with a key goes where any Kafka producer would put it.
 */
final class PartitionSelector {
  private static final double LONGEST_RUN_SECONDS = 0.02;

  final String topic;
  final MessageGenerator generator;
  private final ProducerLedger.StreamLedger[] pages;
  private final double messagesInABatch;
  private int partition;
  private int position;
  private int run;
  private int leftInRun;

  PartitionSelector(
      String topic,
      MessageGenerator generator,
      ProducerLedger.StreamLedger[] pages,
      double messagesInABatch,
      double start) {
    this.topic = topic;
    this.generator = generator;
    this.pages = pages;
    this.messagesInABatch = messagesInABatch;
    partition = (int) (start * pages.length);
  }

  /** The stream of the next message, where {@code share} is this topic's of the load. */
  ProducerLedger.StreamLedger next(byte @Nullable [] key, SendQuota sendQuota, double share) {
    if (key != null) {
      return pages[Utils.toPositive(Utils.murmur2(key)) % pages.length];
    }
    if (leftInRun == 0) {
      if (position == 0) {
        double byRate = sendQuota.perSecond() * share * LONGEST_RUN_SECONDS;
        double byQuota = sendQuota.left() * share / pages.length / 4;
        run = (int) Math.max(1, Math.min(messagesInABatch, Math.min(byRate, byQuota)));
      }
      position = (position + 1) % pages.length;
      partition = (partition + 1) % pages.length;
      leftInRun = run;
    }
    leftInRun--;
    return pages[partition];
  }
}
