package io.lagdrill.plan;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.RecordOverhead;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.TransactionSpec;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.message.Message;
import io.lagdrill.drill.message.MessageGenerator;
import io.lagdrill.drill.message.MessageGenerators;
import io.lagdrill.infra.kafka.CompressedBatchSize;
import io.lagdrill.infra.kafka.ProducerSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Estimates the bytes that a message takes in a topic's log and on the wire. It generates a sample
 * of the drill's messages, batches them as the drill's rate would, and compresses the batches.
 */
final class RecordSizeEstimator {

  /** The size of the control record that ends a transaction in a partition. */
  private static final int TRANSACTION_MARKER_BYTES = 78;

  private static final double MAX_SAMPLED_BYTES = 4.0 * Bytes.MB;
  private static final int MAX_SAMPLED_MESSAGES = 2000;
  private static final Set<String> CODECS = Set.of("none", "gzip", "snappy", "lz4", "zstd");

  private final Workload workload;
  private final MessageGenerators generators;
  private final double batchBytes;
  private final double lingerSeconds;

  RecordSizeEstimator(Workload workload) {
    this.workload = workload;
    generators = new MessageGenerators(workload, 0);
    batchBytes = ProducerSettings.batchBytes(workload);
    lingerSeconds = ProducerSettings.lingerSeconds(workload);
  }

  /**
   * Returns the bytes for each message of a topic that gets {@code perSecond} messages a second.
   */
  double of(String topic, String codec, double perSecond) {
    double meanBytes = workload.sizesOf(topic).meanBytes();
    double producerRate = perSecond / workload.producers();
    double perBatch = messagesPerBatch(workload.topic(topic), producerRate);
    int count =
        (int)
            Math.max(
                2,
                Math.min(MAX_SAMPLED_MESSAGES, MAX_SAMPLED_BYTES / meanBytes)
                    / Math.sqrt(workload.topics().size()));
    MessageGenerator generator = generators.of(topic, 0);
    List<Message> batch = new ArrayList<>();
    double uncompressedBytes = 0;
    double storedBytes = 0;
    double openBatchBytes = 0;
    double batchedMessages = 0;
    for (int i = 1; i <= count; i++) {
      Message message = generator.next(System.currentTimeMillis());
      batch.add(message);
      openBatchBytes += message.value().length + RecordOverhead.IN_SHARED_BATCH;
      if (++batchedMessages >= perBatch || openBatchBytes + meanBytes > batchBytes || i == count) {
        // A codec that Kafka does not know is refused by another check.
        storedBytes += CompressedBatchSize.ofBatch(batch, CODECS.contains(codec) ? codec : "none");
        uncompressedBytes += openBatchBytes;
        openBatchBytes = 0;
        batchedMessages = Math.max(0, batchedMessages - perBatch);
        batch.clear();
      }
    }
    double bytesPerRecord =
        storedBytes / uncompressedBytes * (meanBytes + RecordOverhead.IN_SHARED_BATCH)
            + markerBytesPerMessage(workload.topic(topic), producerRate, perBatch);
    return bytesPerRecord * workload.writtenPerCommitted();
  }

  /**
   * A batch stays open for {@code linger.ms}. Keyed messages that arrive in that time are spread
   * over all partitions.
   */
  private double messagesPerBatch(Topic topic, double perSecond) {
    double arriving = perSecond * lingerSeconds;
    double messages =
        1
            + (!topic.keyed() && topic.mirror() == null
                ? Math.max(Math.min(arriving, perSecond / 100), arriving / topic.partitions())
                : arriving / topic.partitions());
    return workload.transactions() == null
        ? messages
        : Math.min(messages, workload.transactions().size());
  }

  private double markerBytesPerMessage(Topic topic, double perSecond, double perBatch) {
    TransactionSpec transactions = workload.transactions();
    if (transactions == null) {
      return 0;
    }
    double messages =
        Math.min(transactions.size(), 1 + perSecond * Seconds.of(transactions.interval()));
    return TRANSACTION_MARKER_BYTES
        * Math.min(topic.partitions(), Math.ceil(messages / perBatch))
        / messages;
  }
}
