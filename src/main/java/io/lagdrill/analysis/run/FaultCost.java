package io.lagdrill.analysis.run;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.FaultKind;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.journal.TimeSeries;
import java.util.List;
import java.util.Locale;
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
 * What one fault did to the drain, or to the load if consumers were standing still.
 *
 * @param noticed seconds until a client or a broker showed it; null if none did
 * @param noticedBy what that sign was
 * @param back seconds from its start until the rate was whole again: 0 if it never fell, and null
 *     if it was not whole before the next fault or the run's end
 * @param before the rate as it began; empty if nothing was flowing
 */
public record FaultCost(
    FaultRecord record,
    String kind,
    @Nullable Double noticed,
    String noticedBy,
    @Nullable Double back,
    OptionalDouble before,
    OptionalDouble lowest,
    long redelivered) {
  private static final double FULL = 0.8;
  private static final double BASELINE_SECONDS = 5;
  private static final double SETTLING_SECONDS = 3;

  /** Of those that took effect. */
  public static List<FaultCost> of(RunView view) {
    List<FaultRecord> faults =
        view.stored().faults().stream().filter(fault -> fault.failure() == null).toList();
    return faults.stream().map(fault -> of(view, fault, faults)).toList();
  }

  private static FaultCost of(RunView view, FaultRecord record, List<FaultRecord> all) {
    FaultKind kind = view.drill().faults().get(record.fault()).kind();
    boolean ofBroker = kind.hitsBroker();
    String target = record.target();
    List<String> groups = target == null || ofBroker ? view.groups() : List.of(target);
    double begun = record.begun();
    double undone = Objects.requireNonNullElse(record.undone(), view.elapsed());
    double next =
        all.stream()
            .mapToDouble(FaultRecord::begun)
            .filter(other -> other > undone)
            .min()
            .orElse(Double.MAX_VALUE);
    SeriesSlice earlier = view.rows().between(begun - BASELINE_SECONDS, begun + 0.1);
    String drain =
        groups.size() == 1 ? Signal.DRAIN_RATE.key(groups.get(0)) : Signal.DRAIN_RATE.key();
    // Only the phase in which it began says what the rate was.
    double phaseStart =
        view.phases().stream()
            .mapToDouble(PhaseState::start)
            .filter(start -> start <= begun + 0.1)
            .max()
            .orElse(0);
    earlier = earlier.between(phaseStart, Double.MAX_VALUE);
    String column =
        earlier.median(drain).orElse(0) > 0 || !ofBroker ? drain : Signal.LOAD_RATE.key();
    OptionalDouble before = earlier.median(column).stream().filter(rate -> rate > 0).findFirst();
    SeriesSlice after = view.rows().between(begun + 0.1, next);
    IntPredicate slowed =
        row ->
            view.value(column, row)
                < FULL * Math.min(before.orElse(0), allowed(view, groups, column, row));
    TimeSeries series = view.stored().series();
    OptionalInt lastSlow =
        after.between(0, undone + SETTLING_SECONDS).where(slowed).indices().max();
    Double back = before.isEmpty() ? null : Double.valueOf(0);
    if (lastSlow.isPresent()) {
      OptionalInt whole =
          after.where(row -> row > lastSlow.getAsInt() && !slowed.test(row)).indices().findFirst();
      back =
          whole.isPresent() ? Double.valueOf(series.elapsed(whole.getAsInt() - 1) - begun) : null;
    }
    double over =
        back == null && before.isPresent()
            ? next
            : Math.max(undone, begun + Objects.requireNonNullElse(back, 0.0));
    SeriesSlice felt = after.between(0, over + SETTLING_SECONDS);
    Map.Entry<Integer, String> sign = signs(groups, felt, kind.mayStopBroker()).firstEntry();
    return new FaultCost(
        record,
        kind.name().toLowerCase(Locale.ROOT),
        sign == null ? null : series.elapsed(sign.getKey()) - begun,
        sign == null ? "" : sign.getValue(),
        back,
        before,
        before.isEmpty() ? before : after.between(0, over).values(column).min(),
        Math.round(
            groups.stream()
                .mapToDouble(group -> felt.count(GroupTally.Counter.REDELIVERED, group))
                .sum()));
  }

  /** A step, a guard, a new phase or the end of the backlog slows things by right. */
  private static double allowed(RunView view, List<String> groups, String column, int row) {
    if (column.equals(Signal.LOAD_RATE.key())) {
      double ordered = view.value(TimeSeries.ORDERED_LOAD, row);
      return Double.isNaN(ordered) ? Double.POSITIVE_INFINITY : ordered;
    }
    double allowed = 0;
    for (String group : groups) {
      double cap = view.value(TimeSeries.cap(group), row);
      double lag = view.value(Signal.LAG.key(group), row);
      allowed +=
          Math.min(
              Double.isNaN(cap) ? Double.POSITIVE_INFINITY : cap,
              Double.isNaN(lag) ? Double.POSITIVE_INFINITY : lag);
    }
    return allowed;
  }

  /** By the row in which each first showed. */
  private static NavigableMap<Integer, String> signs(
      List<String> groups, SeriesSlice rows, boolean mayStopLoad) {
    NavigableMap<Integer, String> signs = new TreeMap<>();
    BiConsumer<SeriesSlice, String> first =
        (showing, sign) ->
            showing.indices().findFirst().ifPresent(row -> signs.putIfAbsent(row, sign));
    for (String group : groups) {
      first.accept(rows.rising(GroupTally.Counter.BREAKER_OPENS, group), "the breaker opened");
      first.accept(rows.rising(GroupTally.Counter.FAILED_WRITES, group), "a write failed");
      first.accept(rows.rising(GroupTally.Counter.ASSIGNMENTS, group), "the group rebalanced");
    }
    first.accept(rows.rising(Signal.BROKER_OFFLINE.key()), "partitions went offline");
    first.accept(rows.rising(Signal.BROKER_UNDER_REPLICATED.key()), "replicas fell out of sync");
    first.accept(rows.lapsing(Signal.LAG.key()), "the brokers stopped answering");
    if (mayStopLoad) {
      first.accept(rows.rising(Signal.LOAD_SHORTFALL.key()), "the load fell short");
    }
    return signs;
  }

  /** The seconds that no fault touched. */
  public static SeriesSlice without(List<FaultCost> faults, RunView view, SeriesSlice rows) {
    SeriesSlice calm = rows;
    for (FaultCost cost : faults) {
      double begun = cost.record.begun();
      double undone = Objects.requireNonNullElse(cost.record.undone(), view.elapsed());
      double over =
          cost.back == null && cost.before.isPresent()
              ? Double.MAX_VALUE
              : begun + Objects.requireNonNullElse(cost.back, 0.0);
      double next =
          faults.stream()
              .mapToDouble(other -> other.record.begun())
              .filter(other -> other > undone)
              .min()
              .orElse(Double.MAX_VALUE);
      double end = Math.min(next, Math.max(undone, over)) + SETTLING_SECONDS;
      calm =
          calm.where(
              row ->
                  view.stored().series().elapsed(row) <= begun + 0.1
                      || view.stored().series().elapsed(row) > end);
    }
    return calm;
  }
}
