package io.lagdrill.runtime.load;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.engine.protocol.LatencyHistogram;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.SequenceRanges;
import io.lagdrill.engine.protocol.StreamId;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One producer's part of the ledger. Its sender numbers messages; Kafka's thread settles them. */
final class ProducerLedger {
  /** Tells this start of this producer from any other, without anyone handing out numbers. */
  final int origin = newOrigin();

  private final List<String> topics;
  private final List<StreamLedger> pages = new ArrayList<>();
  private final LatencyHistogram.Meter latency = new LatencyHistogram.Meter();
  private long settled;
  private boolean closed;
  private @Nullable String lastError;

  // Acknowledgements come in batches, so those due in the same millisecond are timed together.
  private @Nullable StreamLedger timedPage;
  private long timedDueMillis;
  private long timedNanos;
  private long timedCount;

  /** One stream. */
  static final class StreamLedger {
    final StreamId stream;
    final Integer partition;
    final AtomicLong next = new AtomicLong();
    private final SequenceRanges earlier = new SequenceRanges();
    private long from;
    private long to;
    private long messages;
    private long bytes;

    private StreamLedger(StreamId stream) {
      this.stream = stream;
      partition = stream.partition();
    }
  }

  ProducerLedger(List<String> topics) {
    this.topics = topics;
  }

  static int newOrigin() {
    return new SecureRandom().nextInt(Integer.MAX_VALUE);
  }

  synchronized StreamLedger[] open(int topic, int partitions) {
    StreamLedger[] opened = new StreamLedger[partitions];
    Arrays.setAll(opened, partition -> new StreamLedger(new StreamId(origin, topic, partition)));
    pages.addAll(List.of(opened));
    return opened;
  }

  synchronized void acknowledge(
      StreamLedger streamLedger, long sequence, int bytes, long dueNanos) {
    if (sequence != streamLedger.to) {
      streamLedger.earlier.add(streamLedger.from, streamLedger.to);
      streamLedger.from = sequence;
    }
    streamLedger.to = sequence + 1;
    streamLedger.messages++;
    streamLedger.bytes += bytes;
    settled++;
    long dueMillis = dueNanos / 1_000_000;
    if (streamLedger != timedPage || dueMillis != timedDueMillis) {
      recordTimed();
      timedPage = streamLedger;
      timedDueMillis = dueMillis;
      timedNanos = System.nanoTime() - dueNanos;
    }
    timedCount++;
  }

  /** A send failed, yet may have landed. It is never sent again. */
  synchronized void doubt(Exception error) {
    settled++;
    lastError = DrillException.rootCause(error);
  }

  /** The producer will send nothing more. */
  synchronized void close() {
    closed = true;
  }

  synchronized LoadTally tally(long shortfall, double batchBytes) {
    recordTimed();
    Map<String, LoadTally.Volume> volumes = new LinkedHashMap<>();
    long sent = 0;
    for (StreamLedger streamLedger : pages) {
      sent += streamLedger.next.get();
      volumes.merge(
          topics.get(streamLedger.stream.topic()),
          new LoadTally.Volume(streamLedger.messages, streamLedger.bytes),
          LoadTally.Volume::plus);
    }
    return new LoadTally(sent, settled, volumes, shortfall, latency.total(), batchBytes, lastError);
  }

  synchronized Ledger ledger() {
    List<Ledger.Entry> entries = new ArrayList<>();
    for (StreamLedger streamLedger : pages) {
      long sent = streamLedger.next.get();
      if (sent > 0) {
        entries.add(
            new Ledger.Entry(
                streamLedger.stream,
                sent,
                streamLedger.earlier.union(SequenceRanges.of(streamLedger.from, streamLedger.to)),
                streamLedger.bytes));
      }
    }
    return new Ledger(entries, closed ? Set.of(origin) : Set.of());
  }

  private void recordTimed() {
    if (timedCount > 0) {
      latency.record(timedNanos, timedCount);
      timedCount = 0;
    }
  }
}
