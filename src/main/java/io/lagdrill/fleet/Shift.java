package io.lagdrill.fleet;

import io.lagdrill.protocol.Ledger;
import io.lagdrill.protocol.Order;
import io.lagdrill.protocol.Tally;
import io.lagdrill.unit.Human;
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
final class Shift {
  private static final int STREAMS_IN_A_REPORT = 2000;
  private static final long LEDGER_INTERVAL_NANOS = 900_000_000;
  private static final Duration HASTY_GRACE = Duration.ofSeconds(1);

  private final String name;
  private final Channel channel;
  private final String term;
  private final LocalCrew crew;
  private final Channel.Post post;
  private final Shares shares;
  private final ClockOffset offset = new ClockOffset();
  private Report.Holding holding = Report.Holding.NONE;
  private @Nullable Order order;
  private long serial;
  private long heardNanos = System.nanoTime();
  private long ledgerNanos = heardNanos;

  /** Why a shift ended, and whether the run is over for good. */
  record End(String why, Duration grace, boolean last) {}

  Shift(String name, Channel channel, String term, LocalCrew crew) {
    this.name = name;
    this.channel = channel;
    this.term = term;
    this.crew = crew;
    post = channel.new Post(channel.reports());
    shares = new Shares(channel, name);
  }

  End serve(KafkaConsumer<byte[], byte[]> bulletins, BooleanSupplier told)
      throws InterruptedException {
    End end = new End("it failed", HASTY_GRACE, false);
    try {
      shares.join(channel);
      end = obey(bulletins, told);
      return end;
    } finally {
      if (order != null) {
        crew.order(order.halted());
      }
      try {
        shares.leave();
        crew.stop(end.grace());
        report(true);
      } finally {
        post.close();
      }
    }
  }

  private End obey(KafkaConsumer<byte[], byte[]> bulletins, BooleanSupplier told) {
    heardNanos = System.nanoTime();
    while (!told.getAsBoolean()) {
      Report.Holding held = holding;
      holding = shares.poll();
      List<Bulletin> arrived = Channel.poll(bulletins, Bulletin.class);
      Bulletin newest = arrived.isEmpty() ? null : arrived.get(arrived.size() - 1);
      Bulletin.Part part = null;
      if (newest != null) {
        if (!newest.term().equals(term)) {
          return new End("the run was resumed", HASTY_GRACE, false);
        }
        Bulletin.Stop stop = newest.stop();
        if (stop != null) {
          return new End("the drill ended", Duration.ofMillis(stop.graceMillis()), stop.last());
        }
        serial = newest.serial();
        offset.follow(newest.millis());
        part = newest.parts().get(name);
        heardNanos = part == null ? heardNanos : part.heardNanos();
      }
      if (System.nanoTime() - heardNanos > Order.EXPIRY.toNanos()) {
        return new End("no order came for " + Human.duration(Order.EXPIRY), HASTY_GRACE, false);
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
    post.send(
        new Report(name, term, new Report.Status(serial, now, holding, tally, last), null, null));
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
      post.send(new Report(name, term, null, piece, null));
      from = to;
    } while (from < streams.size());
  }
}
