package io.lagdrill.runtime.load;

import io.lagdrill.engine.protocol.LoadOrder;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Holds the load order in force, and the quota that all producers of a process draw on. */
final class MessageQuota {
  private final int producers;
  private final AtomicLong claimed = new AtomicLong();
  private volatile LoadOrder order = new LoadOrder(0, 0, Map.of());

  MessageQuota(int producers) {
    this.producers = producers;
  }

  void order(LoadOrder next) {
    order = next;
  }

  LoadOrder order() {
    return order;
  }

  /** Returns one producer's share of the rate. */
  double perSecond() {
    return order.highestRate() / producers;
  }

  /** Returns one producer's share of the remaining quota. */
  long remaining() {
    return Math.max(0, order.quota() - claimed.get()) / producers;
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
