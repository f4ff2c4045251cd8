package io.lagdrill.plan;

import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Transactions;
import io.lagdrill.drill.Workload;
import io.lagdrill.load.ProducerSettings;
import io.lagdrill.message.Feed;
import io.lagdrill.message.Feeds;
import io.lagdrill.message.LogBytes;
import io.lagdrill.message.Message;
import io.lagdrill.unit.Bytes;
import io.lagdrill.unit.Seconds;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What a message takes in a topic's log, and on the wire. Some of the drill's own messages are put
 * into batches as large as its rate would make them, and compressed.
 */
final class RecordSize {
  /** A record's lengths and deltas, and its stamp. */
  private static final int FRAMING = 36;

  /** The record that ends a transaction in a partition. */
  private static final int MARKER = 78;

  private static final double SAMPLED_BYTES = 4.0 * Bytes.MB;
  private static final int MOST_SAMPLED = 2000;
  private static final Set<String> CODECS = Set.of("none", "gzip", "snappy", "lz4", "zstd");

  private final Workload workload;
  private final Feeds feeds;
  private final double batchBytes;
  private final double linger;

  RecordSize(Workload workload) {
    this.workload = workload;
    feeds = new Feeds(workload, 0);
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
    Feed feed = feeds.of(topic, 0);
    List<Message> batch = new ArrayList<>();
    double plain = 0;
    double stored = 0;
    double filled = 0;
    double owed = 0;
    for (int i = 1; i <= count; i++) {
      Message message = feed.next(System.currentTimeMillis());
      batch.add(message);
      filled += message.value().length + FRAMING;
      if (++owed >= perBatch || filled + mean > batchBytes || i == count) {
        // A codec that Kafka does not know is refused by another check.
        stored += LogBytes.ofBatch(batch, CODECS.contains(codec) ? codec : "none");
        plain += filled;
        filled = 0;
        owed = Math.max(0, owed - perBatch);
        batch.clear();
      }
    }
    double each =
        stored / plain * (mean + FRAMING) + markers(workload.topic(topic), ofOneProducer, perBatch);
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
    Transactions transactions = workload.transactions();
    if (transactions == null) {
      return 0;
    }
    double messages =
        Math.min(transactions.size(), 1 + perSecond * Seconds.of(transactions.interval()));
    return MARKER * Math.min(topic.partitions(), Math.ceil(messages / perBatch)) / messages;
  }
}
