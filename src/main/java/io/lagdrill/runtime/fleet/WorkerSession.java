package io.lagdrill.runtime.fleet;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.Tally;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One worker's service under one coordinator. It ends when the coordinator says so, is replaced or
 * goes quiet, so that a worker left on its own holds no connection and sends nothing.
 */
final class WorkerSession {
  private static final int STREAMS_IN_A_REPORT = 2000;
  private static final long LEDGER_INTERVAL_NANOS = 900_000_000;
  private static final Duration HASTY_GRACE = Duration.ofSeconds(1);

  private final String name;
  private final WorkerTopics workerTopics;
  private final String term;
  private final LocalExecutor crew;
  private final WorkerTopics.Publisher publisher;
  private final WorkerMembership membership;
  private final ClockSynchronizer offset = new ClockSynchronizer();
  private WorkerReport.Holding holding = WorkerReport.Holding.NONE;
  private @Nullable Order order;
  private long serial;
  private long heardNanos = System.nanoTime();
  private long ledgerNanos = heardNanos;

  /** Why a shift ended, and whether the run is over for good. */
  record End(String why, Duration grace, boolean last) {}

  WorkerSession(String name, WorkerTopics workerTopics, String term, LocalExecutor crew) {
    this.name = name;
    this.workerTopics = workerTopics;
    this.term = term;
    this.crew = crew;
    publisher = workerTopics.new Publisher(workerTopics.reports());
    membership = new WorkerMembership(workerTopics, name);
  }

  End serve(KafkaConsumer<byte[], byte[]> bulletins, BooleanSupplier told)
      throws InterruptedException {
    End end = new End("it failed", HASTY_GRACE, false);
    try {
      membership.join(workerTopics);
      end = obey(bulletins, told);
      return end;
    } finally {
      if (order != null) {
        crew.order(order.halted());
      }
      try {
        membership.leave();
        crew.stop(end.grace());
        report(true);
      } finally {
        publisher.close();
      }
    }
  }

  private End obey(KafkaConsumer<byte[], byte[]> bulletins, BooleanSupplier told) {
    heardNanos = System.nanoTime();
    while (!told.getAsBoolean()) {
      WorkerReport.Holding held = holding;
      holding = membership.poll();
      List<CoordinatorMessage> arrived = WorkerTopics.poll(bulletins, CoordinatorMessage.class);
      CoordinatorMessage newest = arrived.isEmpty() ? null : arrived.get(arrived.size() - 1);
      CoordinatorMessage.Part part = null;
      if (newest != null) {
        if (!newest.term().equals(term)) {
          return new End("the run was resumed", HASTY_GRACE, false);
        }
        CoordinatorMessage.Stop stop = newest.stop();
        if (stop != null) {
          return new End("the drill ended", Duration.ofMillis(stop.graceMillis()), stop.last());
        }
        serial = newest.serial();
        offset.follow(newest.millis());
        part = newest.parts().get(name);
        heardNanos = part == null ? heardNanos : part.heardNanos();
      }
      if (System.nanoTime() - heardNanos > Order.EXPIRY.toNanos()) {
        return new End(
            "no order came for " + HumanFormat.duration(Order.EXPIRY), HASTY_GRACE, false);
      }
      if (part != null && part.order() != null) {
        order = part.order();
        crew.order(order);
      }
      if (newest != null || !held.equals(holding)) {
        report(false);
      }
    }
    return new End("it was told to stop", HASTY_GRACE, true);
  }

  /** The ledger goes ahead of the last status, so whoever has that has both. */
  private void report(boolean last) {
    if (last) {
      sendLedger();
    }
    Tally tally = Tally.sum(crew.tallies().values());
    long now = System.nanoTime();
    publisher.send(
        new WorkerReport(
            name, term, new WorkerReport.Status(serial, now, holding, tally, last), null, null));
    if (!last && now - ledgerNanos > LEDGER_INTERVAL_NANOS) {
      ledgerNanos = now;
      sendLedger();
    }
  }

  private void sendLedger() {
    Ledger ledger = crew.ledger();
    List<Ledger.Entry> streams = ledger.streams();
    int from = 0;
    do {
      int to = Math.min(streams.size(), from + STREAMS_IN_A_REPORT);
      Ledger piece =
          new Ledger(streams.subList(from, to), to == streams.size() ? ledger.closed() : Set.of());
      publisher.send(new WorkerReport(name, term, null, piece, null));
      from = to;
    } while (from < streams.size());
  }
}
