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
 * Tracks the workers and their shares from their reports. New shares apply only when the reports of
 * one generation of the consumer group account for every partition, so the shares never add up to
 * more than 1.
 */
final class WorkerRegistry {
  /** After this long without a report, a worker's last order has certainly expired. */
  private static final long SILENCE_TIMEOUT_NANOS = Order.EXPIRY.plusSeconds(2).toNanos();

  private final String term;
  private final int partitions;
  private final RemoteExecutor.Listener listener;
  private final Map<String, WorkerState> workers = new TreeMap<>();
  private final Map<String, Tally> earlier;
  private final Map<StreamId, Ledger.Entry> streams = new LinkedHashMap<>();
  private final Set<Integer> closedOrigins = new TreeSet<>();
  private @Nullable String refusal;
  private boolean notifying;

  /** Creates a registry. {@code earlier} holds the known tallies from before a resume. */
  WorkerRegistry(
      String term, int partitions, Map<String, Tally> earlier, RemoteExecutor.Listener listener) {
    this.term = term;
    this.partitions = partitions;
    this.earlier = new LinkedHashMap<>(earlier);
    this.listener = listener;
  }

  /**
   * Sets whether the listener hears of workers that join or leave, as it should during the drill.
   */
  void setNotifying(boolean enabled) {
    notifying = enabled;
  }

  /** Applies a report, and returns whether the shares changed. */
  boolean onReport(WorkerReport report, long now) {
    Ledger ledger = report.ledger();
    if (ledger != null) {
      ledger.streams().forEach(entry -> streams.put(entry.stream(), entry));
      closedOrigins.addAll(ledger.closed());
    }
    boolean currentTerm = term.equals(report.term());
    if (currentTerm && report.refusal() != null) {
      refusal = report.refusal();
      note(refusal);
    }
    WorkerReport.Status status = report.status();
    if (status == null) {
      return false;
    }
    if (!currentTerm) {
      earlier.put(report.worker(), status.tally().withoutGauges());
      return false;
    }
    WorkerState worker =
        workers.computeIfAbsent(
            report.worker(),
            name -> new WorkerState(name, earlier.size() + workers.size(), status, now));
    boolean reassigned =
        worker.share == 0 || !worker.status.assignment().equals(status.assignment());
    worker.onStatus(status, now);
    if (status.last() && worker.share > 0) {
      worker.share = 0;
      note("worker " + worker.name + " has stopped; its share moves to the others");
      return true;
    }
    return reassigned && updateShares(status.assignment().generation(), now);
  }

  private boolean updateShares(int generation, long now) {
    ToIntFunction<WorkerState> partitionsOwned =
        worker ->
            worker.status.assignment().generation() == generation
                ? worker.status.assignment().partitions()
                : 0;
    List<WorkerState> present = present();
    if (present.stream().mapToInt(partitionsOwned).sum() != partitions) {
      return false;
    }
    boolean changed = false;
    for (WorkerState worker : present) {
      double share = (double) partitionsOwned.applyAsInt(worker) / partitions;
      changed |= share != worker.share;
      if (share > 0 && worker.share == 0) {
        note(
            "worker %s joins, with %s of the load"
                .formatted(worker.name, HumanFormat.share(share)));
      } else if (share == 0 && worker.share > 0) {
        markLost(worker, now);
      }
      worker.share = share;
    }
    return changed;
  }

  /**
   * Drops workers that have stopped reporting. A rebalance shows that a worker is dead only if
   * another one is left to take its share.
   */
  void dropSilent(long now) {
    present().stream()
        .filter(worker -> now - worker.arrivedNanos > SILENCE_TIMEOUT_NANOS)
        .forEach(worker -> markLost(worker, now));
  }

  private void markLost(WorkerState worker, long now) {
    if (worker.share > 0 && notifying) {
      note(
          "worker %s has been silent for %s; its share moves to the others"
              .formatted(worker.name, HumanFormat.seconds((now - worker.arrivedNanos) / 1e9)));
      listener.workerLost();
    }
    worker.markLost(now);
    worker.share = 0;
  }

  private void note(String text) {
    if (notifying) {
      listener.note(text);
    }
  }

  List<WorkerState> present() {
    return workers.values().stream().filter(worker -> !worker.gone).toList();
  }

  int activeCount() {
    return (int) present().stream().filter(worker -> worker.share > 0).count();
  }

  Optional<String> refusal() {
    return Optional.ofNullable(refusal);
  }

  long sentByOthers() {
    return Stream.concat(
            earlier.values().stream(),
            workers.values().stream()
                .filter(worker -> worker.gone)
                .map(worker -> worker.status.tally()))
        .mapToLong(tally -> tally.load().sent())
        .sum();
  }

  Map<String, Tally> tallies(long now) {
    Map<String, Tally> all = new LinkedHashMap<>(earlier);
    workers.forEach((name, worker) -> all.put(name, worker.tally(now)));
    return all;
  }

  Ledger ledger() {
    return new Ledger(List.copyOf(streams.values()), Set.copyOf(closedOrigins));
  }
}
