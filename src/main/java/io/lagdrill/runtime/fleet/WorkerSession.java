package io.lagdrill.runtime.fleet;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Secret;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.runtime.load.LoadShare;
import java.security.KeyPair;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries out one coordinator's orders on one worker. The session ends when the coordinator stops
 * it, is replaced or goes silent, so an orphaned worker sends no load and releases its connections.
 */
final class WorkerSession {
  private static final int MAX_STREAMS_PER_REPORT = 2000;
  private static final long LEDGER_INTERVAL_NANOS = 900_000_000;
  private static final Duration SHORT_GRACE = Duration.ofSeconds(1);

  private final String name;
  private final ControlTopics controlTopics;
  private final String term;
  private final LocalExecutor executor;
  private final ControlTopics.Publisher publisher;
  private final LoadShareMember membership;
  private final ClockSynchronizer clockSynchronizer = new ClockSynchronizer();
  private WorkerReport.Assignment assignment = WorkerReport.Assignment.NONE;
  private final @Nullable KeyPair keys;
  private @Nullable Secret maskSecret;
  private @Nullable Order order;
  private long serial;
  private long leaseStartNanos = System.nanoTime();
  private long ledgerSentNanos = leaseStartNanos;

  /** Why a session ended. {@code last} is whether the worker should exit and not await a resume. */
  record End(String reason, Duration grace, boolean last) {}

  WorkerSession(
      String name,
      ControlTopics controlTopics,
      String term,
      LocalExecutor executor,
      boolean mirrors) {
    keys = mirrors ? SealedSecret.newKeys() : null;
    this.name = name;
    this.controlTopics = controlTopics;
    this.term = term;
    this.executor = executor;
    publisher = controlTopics.new Publisher(controlTopics.reportPartition());
    membership = new LoadShareMember(controlTopics, name);
  }

  End serve(KafkaConsumer<byte[], byte[]> consumer, BooleanSupplier stopRequested)
      throws InterruptedException {
    End end = new End("it failed", SHORT_GRACE, false);
    try {
      membership.join(controlTopics);
      end = followOrders(consumer, stopRequested);
      return end;
    } finally {
      if (order != null) {
        executor.order(order.halted());
      }
      try {
        membership.leave();
        executor.stop(end.grace());
        report(true);
      } finally {
        publisher.close();
      }
    }
  }

  private End followOrders(KafkaConsumer<byte[], byte[]> consumer, BooleanSupplier stopRequested) {
    leaseStartNanos = System.nanoTime();
    while (!stopRequested.getAsBoolean()) {
      WorkerReport.Assignment previousAssignment = assignment;
      assignment = membership.poll();
      List<CoordinatorMessage> arrived = ControlTopics.poll(consumer, CoordinatorMessage.class);
      CoordinatorMessage newest = arrived.isEmpty() ? null : arrived.getLast();
      CoordinatorMessage.Part part = null;
      if (newest != null) {
        if (!newest.term().equals(term)) {
          return new End("the run was resumed", SHORT_GRACE, false);
        }
        CoordinatorMessage.Stop stop = newest.stop();
        if (stop != null) {
          return new End("the drill ended", Duration.ofMillis(stop.graceMillis()), stop.last());
        }
        serial = newest.serial();
        clockSynchronizer.update(newest.millis());
        part = newest.parts().get(name);
        leaseStartNanos = part == null ? leaseStartNanos : part.lastReportNanos();
      }
      if (System.nanoTime() - leaseStartNanos > Order.EXPIRY.toNanos()) {
        return new End(
            "no order came for " + HumanFormat.duration(Order.EXPIRY), SHORT_GRACE, false);
      }
      if (part != null && part.place() != null) {
        takePlace(part.place());
      }
      if (part != null && part.order() != null) {
        order = part.order();
        executor.order(order);
      }
      if (newest != null || !previousAssignment.equals(assignment)) {
        report(false);
      }
    }
    return new End("it was told to stop", SHORT_GRACE, true);
  }

  private void takePlace(CoordinatorMessage.Place place) {
    if (maskSecret == null && keys != null && place.maskSecret() != null) {
      maskSecret = place.maskSecret().open(keys);
    }
    executor.share(new LoadShare(place.lane(), place.from(), place.to(), maskSecret));
  }

  /**
   * Publishes a status. The final ledger is sent before the final status, so a coordinator that has
   * that status also has the whole ledger.
   */
  private void report(boolean last) {
    if (last) {
      sendLedger();
    }
    Tally tally = Tally.sum(executor.tallies().values());
    long now = System.nanoTime();
    publisher.send(
        new WorkerReport(
            name,
            term,
            new WorkerReport.Status(
                serial,
                now,
                assignment,
                tally,
                last,
                keys == null ? null : SealedSecret.publicKeyOf(keys)),
            null,
            null));
    if (!last && now - ledgerSentNanos > LEDGER_INTERVAL_NANOS) {
      ledgerSentNanos = now;
      sendLedger();
    }
  }

  private void sendLedger() {
    Ledger ledger = executor.ledger();
    List<Ledger.Entry> streams = ledger.streams();
    int from = 0;
    do {
      int to = Math.min(streams.size(), from + MAX_STREAMS_PER_REPORT);
      Ledger piece =
          new Ledger(streams.subList(from, to), to == streams.size() ? ledger.closed() : Set.of());
      publisher.send(new WorkerReport(name, term, null, piece, null));
      from = to;
    } while (from < streams.size());
  }
}
