package io.lagdrill.load;

import io.lagdrill.error.Failure;
import io.lagdrill.protocol.Latencies;
import io.lagdrill.protocol.Ledger;
import io.lagdrill.protocol.LoadTally;
import io.lagdrill.protocol.Ranges;
import io.lagdrill.protocol.StreamId;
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
final class Book {
  /** Tells this start of this producer from any other, without anyone handing out numbers. */
  final int origin = newOrigin();

  private final List<String> topics;
  private final List<Page> pages = new ArrayList<>();
  private final Latencies.Meter latency = new Latencies.Meter();
  private long settled;
  private boolean closed;
  private @Nullable String lastError;

  // Acknowledgements come in batches, so those due in the same millisecond are timed together.
  private @Nullable Page timedPage;
  private long timedDueMillis;
  private long timedNanos;
  private long timedCount;

  /** One stream. */
  static final class Page {
    final StreamId stream;
    final Integer partition;
    final AtomicLong next = new AtomicLong();
    private final Ranges earlier = new Ranges();
    private long from;
    private long to;
    private long messages;
    private long bytes;

    private Page(StreamId stream) {
      this.stream = stream;
      partition = stream.partition();
    }
  }

  Book(List<String> topics) {
    this.topics = topics;
  }

  static int newOrigin() {
    return new SecureRandom().nextInt(Integer.MAX_VALUE);
  }

  synchronized Page[] open(int topic, int partitions) {
    Page[] opened = new Page[partitions];
    Arrays.setAll(opened, partition -> new Page(new StreamId(origin, topic, partition)));
    pages.addAll(List.of(opened));
    return opened;
  }

  synchronized void acknowledge(Page page, long sequence, int bytes, long dueNanos) {
    if (sequence != page.to) {
      page.earlier.add(page.from, page.to);
      page.from = sequence;
    }
    page.to = sequence + 1;
    page.messages++;
    page.bytes += bytes;
    settled++;
    long dueMillis = dueNanos / 1_000_000;
    if (page != timedPage || dueMillis != timedDueMillis) {
      recordTimed();
      timedPage = page;
      timedDueMillis = dueMillis;
      timedNanos = System.nanoTime() - dueNanos;
    }
    timedCount++;
  }

  /** A send failed, yet may have landed. It is never sent again. */
  synchronized void doubt(Exception error) {
    settled++;
    lastError = Failure.rootCause(error);
  }

  /** The producer will send nothing more. */
  synchronized void close() {
    closed = true;
  }

  synchronized LoadTally tally(long shortfall, double batchBytes) {
    recordTimed();
    Map<String, LoadTally.Volume> volumes = new LinkedHashMap<>();
    long sent = 0;
    for (Page page : pages) {
      sent += page.next.get();
      volumes.merge(
          topics.get(page.stream.topic()),
          new LoadTally.Volume(page.messages, page.bytes),
          LoadTally.Volume::plus);
    }
    return new LoadTally(sent, settled, volumes, shortfall, latency.total(), batchBytes, lastError);
  }

  synchronized Ledger ledger() {
    List<Ledger.Entry> entries = new ArrayList<>();
    for (Page page : pages) {
      long sent = page.next.get();
      if (sent > 0) {
        entries.add(
            new Ledger.Entry(
                page.stream, sent, page.earlier.union(Ranges.of(page.from, page.to)), page.bytes));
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
