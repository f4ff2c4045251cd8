package io.lagdrill.load;

import io.lagdrill.clients.RunNames;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Transactions;
import io.lagdrill.drill.Workload;
import io.lagdrill.message.Blend;
import io.lagdrill.message.Feeds;
import io.lagdrill.message.Message;
import io.lagdrill.protocol.Ledger;
import io.lagdrill.protocol.LoadTally;
import io.lagdrill.protocol.Monotonic;
import io.lagdrill.protocol.Stamp;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;

/** One producer and the thread that feeds it. */
final class Sender {
  /** Messages between looks at the clock and the order. */
  private static final int STRIDE = 128;

  private static final long SHORTEST_NAP_NANOS = 1_000_000;
  private static final long LONGEST_NAP_NANOS = 100_000_000;

  private final Wire wire;
  private final Dispatch dispatch;
  private final List<String> topics;
  private final Book book;
  private final Outlet[] outlets;
  private final double start;
  private final Thread thread;
  private volatile boolean halted;
  private volatile long shortfall;

  // The sending thread's own.
  private Map<String, Double> mix = Map.of();
  private double[] shares = {1};
  private Blend blend = new Blend(shares, 0);

  Sender(
      Workload workload,
      RunNames names,
      Map<String, Object> settings,
      Feeds feeds,
      Dispatch dispatch,
      int index,
      BiConsumer<String, Throwable> onFailure) {
    this.dispatch = dispatch;
    topics = workload.topicNames();
    book = new Book(topics);
    start = (double) index / workload.producers();
    double batchBytes = ProducerSettings.batchBytes(workload);
    outlets = new Outlet[topics.size()];
    for (int topic = 0; topic < outlets.length; topic++) {
      String name = topics.get(topic);
      SizeMix sizes = workload.sizesOf(name);

      outlets[topic] =
          new Outlet(
              names.topic(name),
              feeds.of(name, index),
              book.open(topic, workload.topic(name).partitions()),
              batchBytes / (sizes.meanBytes() + 2 * Stamp.BYTES),
              start);
    }

    thread = new Thread(this::run, "producer-" + index);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(
        (dead, error) -> onFailure.accept("a producer stopped", error));
    Transactions transactions = workload.transactions();
    wire =
        transactions == null
            ? new Wire(settings, book, thread)
            : new TransactionalWire(transactions, settings, book, thread);
  }

  void start() {
    wire.prepare(Arrays.stream(outlets).map(outlet -> outlet.topic).toList());
    thread.start();
  }

  private void run() {
    Timetable timetable = new Timetable(System.nanoTime(), start);
    while (!halted) {
      long due =
          timetable.due(
              System.nanoTime(),
              dispatch.perSecond(),
              Double.isFinite(dispatch.order().perSecond()));
      shortfall = timetable.shortfall();
      int granted = dispatch.claim((int) Math.min(due, STRIDE));
      if (granted > 0) {
        follow(dispatch.order().shares());
        dispatch.giveBack(granted - send(granted, timetable));
        wire.tend(false);
      } else if (due > 0) {
        timetable.forgive();
        wire.tend(true);
        LockSupport.parkNanos(LONGEST_NAP_NANOS / 10);
      } else {
        long nap = Math.min(wire.tend(false), timetable.nanosToNext());
        LockSupport.parkNanos(Math.max(SHORTEST_NAP_NANOS, Math.min(LONGEST_NAP_NANOS, nap)));
      }
    }
    wire.tend(true);
  }

  private void follow(Map<String, Double> ordered) {
    if (!ordered.equals(mix)) {
      shares = topics.stream().mapToDouble(topic -> ordered.getOrDefault(topic, 0.0)).toArray();
      blend = new Blend(shares, start);
      mix = ordered;
    }
  }

  /** Gives how many got into the producer's buffer. */
  private int send(int count, Timetable timetable) {
    for (int sent = 0; sent < count; sent++) {
      if (halted || dispatch.perSecond() == 0) {
        return sent;
      }
      int topic = blend.next();
      Outlet outlet = outlets[topic];
      long dueNanos = timetable.take();
      Message message = outlet.feed.next(Monotonic.millis(dueNanos));
      if (!wire.send(
          outlet.topic, outlet.next(message.key(), dispatch, shares[topic]), message, dueNanos)) {
        timetable.missed();
        return sent;
      }
    }
    return count;
  }

  void wake() {
    LockSupport.unpark(thread);
  }

  LoadTally tally() {
    double batchBytes =
        wire.producer().metrics().entrySet().stream()
            .filter(metric -> metric.getKey().name().equals("batch-size-avg"))
            .mapToDouble(metric -> ((Number) metric.getValue().metricValue()).doubleValue())
            .filter(Double::isFinite)
            .findFirst()
            .orElse(0);
    return book.tally(shortfall, batchBytes);
  }

  Ledger ledger() {
    return book.ledger();
  }

  void halt() {
    halted = true;
    wake();
  }

  void close(Duration grace) {
    try {
      long deadline = System.nanoTime() + grace.toNanos();
      // Its last act may be a commit.
      thread.join(Math.max(1000, grace.toMillis()));
      wire.producer().close(Duration.ofNanos(Math.max(0, deadline - System.nanoTime())));
      thread.join(1000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (!thread.isAlive()) {
      book.close();
    }
  }
}
