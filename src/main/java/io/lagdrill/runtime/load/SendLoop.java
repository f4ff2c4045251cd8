package io.lagdrill.runtime.load;

import io.lagdrill.core.MonotonicClock;
import io.lagdrill.drill.RecordOverhead;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.TransactionSpec;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.message.Message;
import io.lagdrill.drill.message.MessageGenerators;
import io.lagdrill.drill.message.WeightedPicker;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.infra.kafka.ProducerSettings;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;

/**
 * Drives one producer from its own thread. Each pass asks the {@link SendScheduler} how many
 * messages are due, claims them from the {@link MessageQuota} and sends them.
 */
final class SendLoop {
  /** The loop checks the clock and the order again after this many messages. */
  private static final int MAX_SENDS_PER_PASS = 128;

  private static final long MIN_PARK_NANOS = 1_000_000;
  private static final long MAX_PARK_NANOS = 100_000_000;

  private final TrackedProducer trackedProducer;
  private final MessageQuota sendQuota;
  private final List<String> topics;
  private final ProducerLedger producerLedger;
  private final PartitionSelector[] selectors;
  private final double startFraction;
  private final Thread thread;
  private volatile boolean halted;
  private volatile long shortfall;

  // Only the sending thread uses these fields.
  private Map<String, Double> topicMix = Map.of();
  private double[] shares = {1};
  private WeightedPicker picker = new WeightedPicker(shares, 0);

  SendLoop(
      Workload workload,
      RunNames names,
      Map<String, Object> settings,
      MessageGenerators generators,
      MessageQuota sendQuota,
      int index,
      BiConsumer<String, Throwable> onFailure) {
    this.sendQuota = sendQuota;
    topics = workload.topicNames();
    producerLedger = new ProducerLedger(topics);
    startFraction = (double) index / workload.producers();
    double batchBytes = ProducerSettings.batchBytes(workload);
    selectors = new PartitionSelector[topics.size()];
    for (int topic = 0; topic < selectors.length; topic++) {
      String name = topics.get(topic);
      SizeMix sizes = workload.sizesOf(name);

      selectors[topic] =
          new PartitionSelector(
              names.topic(name),
              generators.of(name, index),
              producerLedger.open(topic, workload.topic(name).partitions()),
              batchBytes / (sizes.meanBytes() + RecordOverhead.IN_SHARED_BATCH),
              startFraction);
    }

    thread = new Thread(this::run, "producer-" + index);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(
        (dead, error) -> onFailure.accept("a producer stopped", error));
    TransactionSpec transactions = workload.transactions();
    trackedProducer =
        transactions == null
            ? new TrackedProducer(settings, producerLedger, thread)
            : new TransactionalProducer(transactions, settings, producerLedger, thread);
  }

  void start() {
    trackedProducer.prepare(Arrays.stream(selectors).map(selector -> selector.topic).toList());
    thread.start();
  }

  private void run() {
    SendScheduler scheduler = new SendScheduler(System.nanoTime(), startFraction);
    while (!halted) {
      long due =
          scheduler.due(
              System.nanoTime(),
              sendQuota.perSecond(),
              Double.isFinite(sendQuota.order().perSecond()));
      shortfall = scheduler.shortfall();
      int granted = sendQuota.claim((int) Math.min(due, MAX_SENDS_PER_PASS));
      if (granted > 0) {
        updateTopicMix(sendQuota.order().shares());
        sendQuota.release(granted - send(granted, scheduler));
        trackedProducer.commitIfDue(false);
      } else if (due > 0) {
        // Messages are due, but the quota is used up.
        scheduler.dropPending();
        trackedProducer.commitIfDue(true);
        LockSupport.parkNanos(MAX_PARK_NANOS / 10);
      } else {
        long parkNanos = Math.min(trackedProducer.commitIfDue(false), scheduler.nanosToNext());
        LockSupport.parkNanos(Math.max(MIN_PARK_NANOS, Math.min(MAX_PARK_NANOS, parkNanos)));
      }
    }
    trackedProducer.commitIfDue(true);
  }

  private void updateTopicMix(Map<String, Double> ordered) {
    if (!ordered.equals(topicMix)) {
      shares = topics.stream().mapToDouble(topic -> ordered.getOrDefault(topic, 0.0)).toArray();
      picker = new WeightedPicker(shares, startFraction);
      topicMix = ordered;
    }
  }

  /** Sends up to {@code count} messages, and returns how many entered the producer's buffer. */
  private int send(int count, SendScheduler scheduler) {
    for (int sent = 0; sent < count; sent++) {
      if (halted || sendQuota.perSecond() == 0) {
        return sent;
      }
      int topic = picker.next();
      PartitionSelector selector = selectors[topic];
      long dueNanos = scheduler.take();
      Message message = selector.generator.next(MonotonicClock.millis(dueNanos));
      if (!trackedProducer.send(
          selector.topic,
          selector.next(message.key(), sendQuota, shares[topic]),
          message,
          dueNanos)) {
        scheduler.recordMissed();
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
        trackedProducer.producer().metrics().entrySet().stream()
            .filter(metric -> metric.getKey().name().equals("batch-size-avg"))
            .mapToDouble(metric -> ((Number) metric.getValue().metricValue()).doubleValue())
            .filter(Double::isFinite)
            .findFirst()
            .orElse(0);
    return producerLedger.tally(shortfall, batchBytes, trackedProducer.throttledShare());
  }

  Ledger ledger() {
    return producerLedger.ledger();
  }

  void halt() {
    halted = true;
    wake();
  }

  void close(Duration grace) {
    try {
      long deadline = System.nanoTime() + grace.toNanos();
      // The thread may still have to commit a transaction.
      thread.join(Math.max(1000, grace.toMillis()));
      trackedProducer.producer().close(Duration.ofNanos(Math.max(0, deadline - System.nanoTime())));
      thread.join(1000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (!thread.isAlive()) {
      producerLedger.close();
    }
  }
}
