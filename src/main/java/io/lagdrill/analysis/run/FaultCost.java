package io.lagdrill.analysis.run;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.FaultKind;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.journal.TimeSeries;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Measures what one fault did to the drain rate, or to the load if no consumer was running.
 *
 * @param firstSign how the fault first showed in a client or a broker, or null if it never did
 * @param recoverySeconds the time from the fault's start until the rate was back to full. It is 0
 *     if the rate never fell, and null if it was not back before the next fault or the run's end.
 * @param rateBefore the rate when the fault began, or empty if no messages were flowing
 * @param effectEnd the time until which the fault affected the run
 */
public record FaultCost(
    FaultRecord record,
    FaultKind kind,
    @Nullable Sign firstSign,
    @Nullable Double recoverySeconds,
    OptionalDouble rateBefore,
    OptionalDouble lowestRate,
    long redelivered,
    double effectEnd) {
  /** A second that ends this soon after a fault began is not affected by it. */
  static final double ONSET_SECONDS = 0.1;

  /** A rate counts as full from this share of the rate before the fault. */
  private static final double FULL_RATE_SHARE = 0.8;

  private static final double BASELINE_SECONDS = 5;
  private static final double SETTLING_SECONDS = 3;

  /** A way in which a fault shows in the time series. */
  public enum Symptom {
    BREAKER_OPENED,
    WRITE_FAILED,
    GROUP_REBALANCED,
    PARTITIONS_OFFLINE,
    REPLICAS_OUT_OF_SYNC,
    BROKERS_UNREACHABLE,
    LOAD_SHORTFALL
  }

  /** A symptom, and how long after the fault's start it appeared. */
  public record Sign(Symptom symptom, double afterSeconds) {}

  /** Returns the cost of each fault that took effect. */
  static List<FaultCost> of(RunView view) {
    List<FaultRecord> faults =
        view.stored().faults().stream().filter(fault -> fault.failure() == null).toList();
    return faults.stream().map(fault -> of(view, fault, faults)).toList();
  }

  private static FaultCost of(RunView view, FaultRecord record, List<FaultRecord> all) {
    FaultKind kind = view.drill().faults().get(record.fault()).kind();
    boolean hitsBroker = kind.hitsBroker();
    String target = record.target();
    List<String> groups = target == null || hitsBroker ? view.groups() : List.of(target);
    double begun = record.begun();
    double undone = Objects.requireNonNullElse(record.undone(), view.elapsed());
    double next = nextStart(all, undone);

    // The baseline comes only from the phase in which the fault began.
    double phaseStart =
        view.phases().stream()
            .mapToDouble(PhaseState::start)
            .filter(start -> start <= begun + ONSET_SECONDS)
            .max()
            .orElse(0);
    SeriesSlice baseline =
        view.rows().between(Math.max(phaseStart, begun - BASELINE_SECONDS), begun + ONSET_SECONDS);
    String drain =
        groups.size() == 1 ? Signal.DRAIN_RATE.key(groups.getFirst()) : Signal.DRAIN_RATE.key();
    String column =
        baseline.median(drain).orElse(0) > 0 || !hitsBroker ? drain : Signal.LOAD_RATE.key();
    OptionalDouble before = baseline.median(column).stream().filter(rate -> rate > 0).findFirst();

    SeriesSlice after = view.rows().between(begun + ONSET_SECONDS, next);
    IntPredicate slowed =
        row ->
            view.value(column, row)
                < FULL_RATE_SHARE
                    * Math.min(before.orElse(0), allowedRate(view, groups, column, row));
    TimeSeries series = view.stored().series();
    OptionalInt lastSlow =
        after.between(0, undone + SETTLING_SECONDS).where(slowed).indices().max();
    Double recovery = before.isEmpty() ? null : Double.valueOf(0);
    if (lastSlow.isPresent()) {
      OptionalInt firstFull =
          after.where(row -> row > lastSlow.getAsInt() && !slowed.test(row)).indices().findFirst();
      recovery =
          firstFull.isPresent()
              ? Double.valueOf(series.elapsed(firstFull.getAsInt() - 1) - begun)
              : null;
    }

    double end = endOfEffect(begun, undone, next, before, recovery);
    SeriesSlice affected = after.between(0, end + SETTLING_SECONDS);
    Map.Entry<Integer, Symptom> first =
        symptomsByFirstRow(groups, affected, kind.mayStopBroker()).firstEntry();
    return new FaultCost(
        record,
        kind,
        first == null ? null : new Sign(first.getValue(), series.elapsed(first.getKey()) - begun),
        recovery,
        before,
        before.isEmpty() ? before : after.between(0, end).values(column).min(),
        Math.round(
            groups.stream()
                .mapToDouble(group -> affected.count(GroupTally.Counter.REDELIVERED, group))
                .sum()),
        Math.min(next, end) + SETTLING_SECONDS);
  }

  private static double nextStart(List<FaultRecord> faults, double after) {
    return faults.stream()
        .mapToDouble(FaultRecord::begun)
        .filter(begun -> begun > after)
        .min()
        .orElse(Double.MAX_VALUE);
  }

  /** A fault whose rate never came back is taken to last until the next fault. */
  private static double endOfEffect(
      double begun,
      double undone,
      double next,
      OptionalDouble rateBefore,
      @Nullable Double recoverySeconds) {
    return recoverySeconds == null && rateBefore.isPresent()
        ? next
        : Math.max(undone, begun + Objects.requireNonNullElse(recoverySeconds, 0.0));
  }

  /**
   * Returns the highest rate that the drill allowed in a row. A step, a guard, a new phase or the
   * end of the backlog lowers it, and the fault is not to blame for that.
   */
  private static double allowedRate(RunView view, List<String> groups, String column, int row) {
    if (column.equals(Signal.LOAD_RATE.key())) {
      return orUnlimited(view.value(TimeSeries.ORDERED_LOAD, row));
    }
    double allowed = 0;
    for (String group : groups) {
      allowed +=
          Math.min(
              orUnlimited(view.value(TimeSeries.cap(group), row)),
              orUnlimited(view.value(Signal.LAG.key(group), row)));
    }
    return allowed;
  }

  private static double orUnlimited(double limit) {
    return Double.isNaN(limit) ? Double.POSITIVE_INFINITY : limit;
  }

  private static NavigableMap<Integer, Symptom> symptomsByFirstRow(
      List<String> groups, SeriesSlice rows, boolean mayStopLoad) {
    NavigableMap<Integer, Symptom> symptoms = new TreeMap<>();
    BiConsumer<SeriesSlice, Symptom> first =
        (showing, symptom) ->
            showing.indices().findFirst().ifPresent(row -> symptoms.putIfAbsent(row, symptom));
    for (String group : groups) {
      first.accept(rows.rising(GroupTally.Counter.BREAKER_OPENS, group), Symptom.BREAKER_OPENED);
      first.accept(rows.rising(GroupTally.Counter.FAILED_WRITES, group), Symptom.WRITE_FAILED);
      first.accept(rows.rising(GroupTally.Counter.ASSIGNMENTS, group), Symptom.GROUP_REBALANCED);
    }
    first.accept(rows.rising(Signal.BROKER_OFFLINE.key()), Symptom.PARTITIONS_OFFLINE);
    first.accept(rows.rising(Signal.BROKER_UNDER_REPLICATED.key()), Symptom.REPLICAS_OUT_OF_SYNC);
    first.accept(rows.becomingUnknown(Signal.LAG.key()), Symptom.BROKERS_UNREACHABLE);
    if (mayStopLoad) {
      first.accept(rows.rising(Signal.LOAD_SHORTFALL.key()), Symptom.LOAD_SHORTFALL);
    }
    return symptoms;
  }
}
