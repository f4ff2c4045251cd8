package io.lagdrill.runtime.load;

import io.lagdrill.engine.protocol.LoadOrder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Holds the load order in force, and the quota that all producers of a process draw on. */
final class MessageQuota {
  private final int producers;
  private final List<String> mirrored;
  private final AtomicLong claimed = new AtomicLong();
  private volatile LoadOrder order = new LoadOrder(0, 0, Map.of());

  private volatile LoadShare share = LoadShare.NONE;
  private volatile double perSecond;

  /**
   * Creates the quota of so many producers, which leave the mirrored topics to loops of their own.
   */
  MessageQuota(int producers, List<String> mirrored) {
    this.producers = producers;
    this.mirrored = mirrored;
  }

  void share(LoadShare next) {
    share = next;
  }

  LoadShare share() {
    return share;
  }

  void order(LoadOrder next) {
    order = next;
    double generated =
        1 - mirrored.stream().mapToDouble(topic -> next.shares().getOrDefault(topic, 0.0)).sum();
    perSecond = generated < 1e-9 ? 0 : next.highestRate() * generated / producers;
  }

  LoadOrder order() {
    return order;
  }

  /** Returns one producer's share of the rate of the topics that are not mirrored. */
  double perSecond() {
    return perSecond;
  }

  /** Returns one producer's share of the remaining quota. */
  long remaining() {
    return Math.max(0, order.quota() - claimed.get()) / producers;
  }

  boolean isUsedUp() {
    return claimed.get() >= order.quota();
  }

  /** Claims up to {@code wanted} messages from the quota, and returns how many were granted. */
  int claim(int wanted) {
    while (true) {
      long before = claimed.get();
      int granted = (int) Math.max(0, Math.min(wanted, order.quota() - before));
      if (claimed.compareAndSet(before, before + granted)) {
        return granted;
      }
    }
  }

  void release(int unsent) {
    claimed.addAndGet(-unsent);
  }
}
