package io.lagdrill.runtime.fleet;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.StreamId;
import io.lagdrill.engine.protocol.Tally;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The workers, as their reports show them. Shares change only when a generation of their consumer
 * group has accounted for every partition, so they never add up to more than the whole.
 */
final class WorkerRegistry {
  /** By then a worker's last order has expired, whatever has become of it. */
  private static final long SILENCE_NANOS = Order.EXPIRY.plusSeconds(2).toNanos();

  private final String term;
  private final int partitions;
  private final RemoteExecutor.Listener listener;
  private final Map<String, WorkerState> hands = new TreeMap<>();
  private final Map<String, Tally> earlier;
  private final Map<StreamId, Ledger.Entry> streams = new LinkedHashMap<>();
  private final Set<Integer> closed = new TreeSet<>();
  private @Nullable String refusal;
  private boolean telling;

  /** {@code earlier} is what workers did under earlier coordinators, as far as it is known. */
  WorkerRegistry(
      String term, int partitions, Map<String, Tally> earlier, RemoteExecutor.Listener listener) {
    this.term = term;
    this.partitions = partitions;
    this.earlier = new LinkedHashMap<>(earlier);
    this.listener = listener;
  }

  /** Whether workers that come and go are news: not before the drill, nor at its end. */
  void tell(boolean whether) {
    telling = whether;
  }

  /** Says whether the shares changed. */
  boolean take(WorkerReport report, long now) {
    Ledger ledger = report.ledger();
    if (ledger != null) {
      ledger.streams().forEach(entry -> streams.put(entry.stream(), entry));
      closed.addAll(ledger.closed());
    }
    boolean current = term.equals(report.term());
    if (current && report.refusal() != null) {
      refusal = report.refusal();
      note(refusal);
    }
    WorkerReport.Status status = report.status();
    if (status == null) {
      return false;
    }
    if (!current) {
      earlier.put(report.worker(), status.tally().retired());
      return false;
    }
    WorkerState hand =
        hands.computeIfAbsent(report.worker(), name -> new WorkerState(name, status, now));
    boolean moved = hand.share == 0 || !hand.status.holding().equals(status.holding());
    hand.take(status, now);
    if (status.last() && hand.share > 0) {
      hand.share = 0;
      note("worker " + hand.name + " has stopped; its share moves to the others");
      return true;
    }
    return moved && adopt(status.holding().generation(), now);
  }

  private boolean adopt(int generation, long now) {
    ToIntFunction<WorkerState> held =
        hand ->
            hand.status.holding().generation() == generation
                ? hand.status.holding().partitions()
                : 0;
    List<WorkerState> present = present();
    if (present.stream().mapToInt(held).sum() != partitions) {
      return false;
    }
    boolean changed = false;
    for (WorkerState hand : present) {
      double share = (double) held.applyAsInt(hand) / partitions;
      changed |= share != hand.share;
      if (share > 0 && hand.share == 0) {
        note("worker %s joins, with %s of the load".formatted(hand.name, HumanFormat.share(share)));
      } else if (share == 0 && hand.share > 0) {
        lose(hand, now);
      }
      hand.share = share;
    }
    return changed;
  }

  /** Kafka takes a dead worker's share only when there is another to give it to. */
  void dropSilent(long now) {
    present().stream()
        .filter(hand -> now - hand.arrivedNanos > SILENCE_NANOS)
        .forEach(hand -> lose(hand, now));
  }

  private void lose(WorkerState hand, long now) {
    if (hand.share > 0 && telling) {
      note(
          "worker %s has been silent for %s; its share moves to the others"
              .formatted(hand.name, HumanFormat.seconds((now - hand.arrivedNanos) / 1e9)));
      listener.lost();
    }
    hand.lose(now);
    hand.share = 0;
  }

  private void note(String text) {
    if (telling) {
      listener.note(text);
    }
  }

  List<WorkerState> present() {
    return hands.values().stream().filter(hand -> !hand.gone).toList();
  }

  int holders() {
    return (int) present().stream().filter(hand -> hand.share > 0).count();
  }

  Optional<String> refusal() {
    return Optional.ofNullable(refusal);
  }

  long sentByOthers() {
    return Stream.concat(
            earlier.values().stream(),
            hands.values().stream().filter(hand -> hand.gone).map(hand -> hand.status.tally()))
        .mapToLong(tally -> tally.load().sent())
        .sum();
  }

  Map<String, Tally> tallies(long now) {
    Map<String, Tally> all = new LinkedHashMap<>(earlier);
    hands.forEach((name, hand) -> all.put(name, hand.tally(now)));
    return all;
  }

  Ledger ledger() {
    return new Ledger(List.copyOf(streams.values()), Set.copyOf(closed));
  }
}
