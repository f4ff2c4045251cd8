package io.lagdrill.runtime.fleet;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.infra.Servers;
import io.lagdrill.runtime.drain.ConsumerGroups;
import io.lagdrill.runtime.load.LoadGenerator;
import io.lagdrill.runtime.load.LoadShare;
import io.lagdrill.runtime.source.RunFormats;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Runs the producers and consumers in this process. A watchdog halts both when the order expires or
 * one of their threads dies.
 */
public final class LocalExecutor implements OrderExecutor {
  private static final Logger LOG = Logger.getLogger(LocalExecutor.class.getName());

  private final String name;
  private final LoadGenerator load;
  private final ConsumerGroups drain;
  private final ProcessMetrics processMetrics = new ProcessMetrics();
  private final Thread watchdog = new Thread(this::runWatchdog, "watchdog");

  /** This is released on a failure, so that a full heap still has room to stop and report why. */
  private final AtomicReference<byte @Nullable []> memoryReserve =
      new AtomicReference<>(new byte[8 * 1024 * 1024]);

  private volatile @Nullable String failure;
  private @Nullable Order order;
  private long orderedNanos;

  /** Creates an executor. {@code name} must be unique in the run and valid in a Kafka client id. */
  public LocalExecutor(
      String name, Drill drill, RunNames names, Servers servers, int brokers, RunFormats formats) {
    this.name = name;

    load = new LoadGenerator(drill, names, servers.kafka(), formats, name, this::fail);
    drain = new ConsumerGroups(drill, names, servers, brokers, formats::of, name, this::fail);
    watchdog.setDaemon(true);
    watchdog.start();
  }

  /**
   * Sets this process's place among those that produce. It must be set before any load is ordered.
   */
  public void share(LoadShare share) {
    load.share(share);
  }

  @Override
  public synchronized void order(Order next) {
    order = failure == null ? next : next.halted();
    orderedNanos = System.nanoTime();
    load.order(order.load());
    drain.order(order.groups());
  }

  /** Records that a thread on which the drill depends has died, and halts load and drain. */
  public void fail(String what, Throwable error) {
    memoryReserve.set(null);
    if (failure == null) {
      failure = DrillException.explain(what, error);
    }
    LOG.log(Level.SEVERE, what, error);
    LockSupport.unpark(watchdog);
  }

  private void runWatchdog() {
    while (!Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(250_000_000);
      haltIfExpiredOrFailed();
      drain.abortHungWrites();
    }
  }

  private synchronized void haltIfExpiredOrFailed() {
    if (order != null
        && (failure != null || System.nanoTime() - orderedNanos > Order.EXPIRY.toNanos())) {
      order(order.halted());
    }
  }

  @Override
  public Map<String, Tally> tallies() {
    ProcessMetrics.Usage usage = processMetrics.read();
    return Map.of(
        name,
        new Tally(
            load.tally(), drain.tallies(), usage.cpu(), usage.gc(), usage.cpuSeconds(), failure));
  }

  @Override
  public Ledger ledger() {
    return load.ledger();
  }

  @Override
  public void stop(Duration grace) throws InterruptedException {
    synchronized (this) {
      if (order != null) {
        order(order.halted());
      }
    }
    watchdog.interrupt();
    load.stop(grace);
    drain.stop();
  }
}
