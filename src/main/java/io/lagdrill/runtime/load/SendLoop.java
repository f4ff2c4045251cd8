package io.lagdrill.runtime.load;

import io.lagdrill.core.MonotonicClock;
import io.lagdrill.drill.message.Message;
import io.lagdrill.drill.message.MessageGenerator;
import io.lagdrill.drill.message.MessageGenerators;
import io.lagdrill.drill.message.WeightedPicker;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/**
 * Drives one producer from its own thread. Each pass asks the {@link SendScheduler} how many
 * messages are due, claims them from the {@link MessageQuota} and sends them.
 */
final class SendLoop extends ProducerLoop {
  /** The loop checks the clock and the order again after this many messages. */
  private static final int MAX_SENDS_PER_PASS = 128;

  private static final long MIN_PARK_NANOS = 1_000_000;
  private static final long MAX_PARK_NANOS = 100_000_000;

  private final List<String> topics;
  private final MessageGenerator[] generators;
  private final PartitionSelector[] selectors;
  private final double startFraction;
  private volatile long shortfall;

  // Only the sending thread uses these fields.
  private Map<String, Double> topicMix = Map.of();
  private double[] shares = {1};
  private WeightedPicker picker = new WeightedPicker(shares, 0);

  /** Creates the loop of one producer, which sends to every topic that is not mirrored. */
  SendLoop(Setup setup, MessageGenerators factory, int index) {
    List<String> names = setup.workload().withoutMirrors().topicNames();
    // A topic that cannot be compiled must fail before a producer is opened.
    MessageGenerator[] compiled =
        names.stream().map(name -> factory.of(name, index)).toArray(MessageGenerator[]::new);
    super(setup, "producer-" + index);
    topics = names;
    generators = compiled;
    startFraction = (double) index / setup.workload().producers();
    selectors =
        topics.stream().map(name -> open(name, startFraction)).toArray(PartitionSelector[]::new);
  }

  @Override
  long shortfall() {
    return shortfall;
  }

  @Override
  void run() {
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
      double generated = Arrays.stream(shares).sum();
      shares = Arrays.stream(shares).map(share -> share / generated).toArray();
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
      Message message = generators[topic].next(MonotonicClock.millis(dueNanos));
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
}
