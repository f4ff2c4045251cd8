package io.lagdrill.runtime.load;

import io.lagdrill.engine.protocol.LoadOrder;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** The order in force, and the quota that all producers of a process draw on. */
final class SendQuota {
  private final int producers;
  private final AtomicLong claimed = new AtomicLong();
  private volatile LoadOrder order = new LoadOrder(0, 0, Map.of());

  SendQuota(int producers) {
    this.producers = producers;
  }

  void order(LoadOrder next) {
    order = next;
  }

  LoadOrder order() {
    return order;
  }

  /** One producer's part of the rate. */
  double perSecond() {
    return order.highestRate() / producers;
  }

  /** One producer's part of what the quota still allows. */
  long left() {
    return Math.max(0, order.quota() - claimed.get()) / producers;
  }

  /** Takes the right to send up to so many messages, and says how many it got. */
  int claim(int wanted) {
    while (true) {
      long before = claimed.get();
      int granted = (int) Math.max(0, Math.min(wanted, order.quota() - before));
      if (claimed.compareAndSet(before, before + granted)) {
        return granted;
      }
    }
  }

  void giveBack(int unsent) {
    claimed.addAndGet(-unsent);
  }
}
