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

/**
 * Records what one producer sent and what the brokers acknowledged. The send loop assigns sequence
 * numbers, and Kafka's I/O thread reports the outcomes.
 */
final class ProducerLedger {
  /** This random id identifies one start of one producer, with no need for a central counter. */
  final int origin = newOrigin();

  private final List<String> topics;
  private final List<StreamLedger> streams = new ArrayList<>();
  private final LatencyHistogram.Meter latency = new LatencyHistogram.Meter();
  private long settled;
  private boolean closed;
  private @Nullable String lastError;

  // Acknowledgements arrive in batches, so one latency measurement serves all messages of a stream
  // that were due in the same millisecond.
  private @Nullable StreamLedger timedStream;
  private long timedDueMillis;
  private long timedNanos;
  private long timedCount;

  /**
   * The ledger of one partition. Acknowledgements normally arrive in order and only extend the
   * range {@code [from, to)}; after a gap, that range moves to {@code earlierRanges}.
   */
  static final class StreamLedger {
    final StreamId stream;
    final Integer partition;
    final AtomicLong next = new AtomicLong();
    private final SequenceRanges earlierRanges = new SequenceRanges();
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
    streams.addAll(List.of(opened));
    return opened;
  }

  synchronized void acknowledge(
      StreamLedger streamLedger, long sequence, int bytes, long dueNanos) {
    if (sequence != streamLedger.to) {
      streamLedger.earlierRanges.add(streamLedger.from, streamLedger.to);
      streamLedger.from = sequence;
    }
    streamLedger.to = sequence + 1;
    streamLedger.messages++;
    streamLedger.bytes += bytes;
    settled++;
    long dueMillis = dueNanos / 1_000_000;
    if (streamLedger != timedStream || dueMillis != timedDueMillis) {
      recordTimed();
      timedStream = streamLedger;
      timedDueMillis = dueMillis;
      timedNanos = System.nanoTime() - dueNanos;
    }
    timedCount++;
  }

  /** Records a send that failed but may still have reached the log. It is never sent again. */
  synchronized void recordFailure(Exception error) {
    settled++;
    lastError = DrillException.rootCause(error);
  }

  /** Records that the producer will send nothing more. */
  synchronized void close() {
    closed = true;
  }

  synchronized LoadTally tally(
      long shortfall, double batchBytes, double throttled, Set<String> notices) {
    recordTimed();
    Map<String, LoadTally.Volume> volumes = new LinkedHashMap<>();
    long sent = 0;
    for (StreamLedger streamLedger : streams) {
      sent += streamLedger.next.get();
      volumes.merge(
          topics.get(streamLedger.stream.topic()),
          new LoadTally.Volume(streamLedger.messages, streamLedger.bytes),
          LoadTally.Volume::plus);
    }
    return new LoadTally(
        sent,
        settled,
        volumes,
        shortfall,
        latency.total(),
        batchBytes,
        throttled,
        lastError,
        notices);
  }

  synchronized Ledger ledger() {
    List<Ledger.Entry> entries = new ArrayList<>();
    for (StreamLedger streamLedger : streams) {
      long sent = streamLedger.next.get();
      if (sent > 0) {
        entries.add(
            new Ledger.Entry(
                streamLedger.stream,
                sent,
                streamLedger.earlierRanges.union(
                    SequenceRanges.of(streamLedger.from, streamLedger.to)),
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
