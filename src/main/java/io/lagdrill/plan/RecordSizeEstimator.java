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
 * What a message takes in a topic's log, and on the wire. Some of the drill's own messages are put
 * into batches as large as its rate would make them, and compressed.
 */
final class RecordSizeEstimator {

  /** The record that ends a transaction in a partition. */
  private static final int MARKER = 78;

  private static final double SAMPLED_BYTES = 4.0 * Bytes.MB;
  private static final int MOST_SAMPLED = 2000;
  private static final Set<String> CODECS = Set.of("none", "gzip", "snappy", "lz4", "zstd");

  private final Workload workload;
  private final MessageGenerators generators;
  private final double batchBytes;
  private final double linger;

  RecordSizeEstimator(Workload workload) {
    this.workload = workload;
    generators = new MessageGenerators(workload, 0);
    batchBytes = ProducerSettings.batchBytes(workload);
    linger = ProducerSettings.lingerSeconds(workload);
  }

  /** For a topic that gets so many messages a second. */
  double of(String topic, String codec, double perSecond) {
    double mean = workload.sizesOf(topic).meanBytes();
    double ofOneProducer = perSecond / workload.producers();
    double perBatch = messagesInABatch(workload.topic(topic), ofOneProducer);
    int count =
        (int)
            Math.max(
                2,
                Math.min(MOST_SAMPLED, SAMPLED_BYTES / mean) / Math.sqrt(workload.topics().size()));
    MessageGenerator generator = generators.of(topic, 0);
    List<Message> batch = new ArrayList<>();
    double plain = 0;
    double stored = 0;
    double filled = 0;
    double owed = 0;
    for (int i = 1; i <= count; i++) {
      Message message = generator.next(System.currentTimeMillis());
      batch.add(message);
      filled += message.value().length + RecordOverhead.IN_SHARED_BATCH;
      if (++owed >= perBatch || filled + mean > batchBytes || i == count) {
        // A codec that Kafka does not know is refused by another check.
        stored += CompressedBatchSize.ofBatch(batch, CODECS.contains(codec) ? codec : "none");
        plain += filled;
        filled = 0;
        owed = Math.max(0, owed - perBatch);
        batch.clear();
      }
    }
    double each =
        stored / plain * (mean + RecordOverhead.IN_SHARED_BATCH)
            + markers(workload.topic(topic), ofOneProducer, perBatch);
    return each * workload.writtenPerCommitted();
  }

  /** A batch stays open for the linger. Keys spread what comes meanwhile over all partitions. */
  private double messagesInABatch(Topic topic, double perSecond) {
    double arriving = perSecond * linger;
    double messages =
        1
            + (topic.keys() == null
                ? Math.max(Math.min(arriving, perSecond / 100), arriving / topic.partitions())
                : arriving / topic.partitions());
    return workload.transactions() == null
        ? messages
        : Math.min(messages, workload.transactions().size());
  }

  private double markers(Topic topic, double perSecond, double perBatch) {
    TransactionSpec transactions = workload.transactions();
    if (transactions == null) {
      return 0;
    }
    double messages =
        Math.min(transactions.size(), 1 + perSecond * Seconds.of(transactions.interval()));
    return MARKER * Math.min(topic.partitions(), Math.ceil(messages / perBatch)) / messages;
  }
}
