package io.lagdrill.runtime.fleet;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.infra.Servers;
import io.lagdrill.runtime.drain.ConsumerGroups;
import io.lagdrill.runtime.load.LoadGenerator;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Load and drain in this process. It halts both when its order expires or a thread of it dies. */
public final class LocalExecutor implements OrderExecutor {
  private static final Logger LOG = Logger.getLogger(LocalExecutor.class.getName());

  private final String name;
  private final LoadGenerator load;
  private final ConsumerGroups drain;
  private final ProcessMetrics meter = new ProcessMetrics();
  private final Thread watchdog = new Thread(this::watch, "watchdog");

  /** Given up when memory runs out, so that there is enough left to stop and say why. */
  private final AtomicReference<byte @Nullable []> reserve =
      new AtomicReference<>(new byte[8 * 1024 * 1024]);

  private volatile @Nullable String failure;
  private @Nullable Order order;
  private long orderedNanos;

  /** {@code name} is unique among the run's processes, and fit for a Kafka client id. */
  public LocalExecutor(String name, Drill drill, RunNames names, Servers servers, int brokers) {
    this.name = name;
    load = new LoadGenerator(drill, names, servers.kafka(), name, this::fail);
    drain = new ConsumerGroups(drill, names, servers, brokers, name, this::fail);
    watchdog.setDaemon(true);
    watchdog.start();
  }

  @Override
  public synchronized void order(Order next) {
    order = failure == null ? next : next.halted();
    orderedNanos = System.nanoTime();
    load.order(order.load());
    drain.order(order.groups());
  }

  /** Takes the death of any thread that the drill depends on. */
  public void fail(String what, Throwable error) {
    reserve.set(null);
    if (failure == null) {
      failure =
          error instanceof OutOfMemoryError
              ? "out of memory with a heap of %s; give it more with LAGDRILL_JAVA_OPTS=-Xmx…, or fetch less at a time"
                  .formatted(HumanFormat.bytes((double) Runtime.getRuntime().maxMemory()))
              : what
                  + ": "
                  + (error instanceof DrillException
                      ? error.getMessage()
                      : DrillException.rootCause(error));
    }
    LOG.log(Level.SEVERE, what, error);
    LockSupport.unpark(watchdog);
  }

  private void watch() {
    while (!Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(250_000_000);
      haltIfUnled();
      drain.cutOffHungWrites();
    }
  }

  private synchronized void haltIfUnled() {
    if (order != null
        && (failure != null || System.nanoTime() - orderedNanos > Order.EXPIRY.toNanos())) {
      order(order.halted());
    }
  }

  @Override
  public Map<String, Tally> tallies() {
    ProcessMetrics.Use use = meter.read();
    return Map.of(
        name,
        new Tally(load.tally(), drain.tallies(), use.cpu(), use.gc(), use.cpuSeconds(), failure));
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
