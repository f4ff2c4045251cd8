package io.lagdrill.analysis;

import io.lagdrill.drill.Fault;
import io.lagdrill.engine.PhaseRecord;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.journal.Series;
import io.lagdrill.protocol.GroupTally;
import io.lagdrill.signal.Signal;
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
  static List<FaultCost> of(Facts facts) {
    List<FaultRecord> faults =
        facts.run().faults().stream().filter(fault -> fault.failure() == null).toList();
    return faults.stream().map(fault -> of(facts, fault, faults)).toList();
  }

  private static FaultCost of(Facts facts, FaultRecord record, List<FaultRecord> all) {
    Fault.Kind kind = facts.drill().faults().get(record.fault()).kind();
    boolean ofBroker = kind == Fault.Kind.STOP_BROKER || kind == Fault.Kind.KILL_BROKER;
    String target = record.target();
    List<String> groups = target == null || ofBroker ? facts.groups() : List.of(target);
    double begun = record.begun();
    double undone = Objects.requireNonNullElse(record.undone(), facts.elapsed());
    double next =
        all.stream()
            .mapToDouble(FaultRecord::begun)
            .filter(other -> other > undone)
            .min()
            .orElse(Double.MAX_VALUE);
    Rows earlier = facts.rows().between(begun - BASELINE_SECONDS, begun + 0.1);
    String drain =
        groups.size() == 1 ? Signal.DRAIN_RATE.key(groups.get(0)) : Signal.DRAIN_RATE.key();
    // Only the phase in which it began says what the rate was.
    double phaseStart =
        facts.phases().stream()
            .mapToDouble(PhaseRecord::start)
            .filter(start -> start <= begun + 0.1)
            .max()
            .orElse(0);
    earlier = earlier.between(phaseStart, Double.MAX_VALUE);
    String column =
        earlier.median(drain).orElse(0) > 0 || !ofBroker ? drain : Signal.LOAD_RATE.key();
    OptionalDouble before = earlier.median(column).stream().filter(rate -> rate > 0).findFirst();
    Rows after = facts.rows().between(begun + 0.1, next);
    IntPredicate slowed =
        row ->
            facts.value(column, row)
                < FULL * Math.min(before.orElse(0), allowed(facts, groups, column, row));
    Series series = facts.run().series();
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
    Rows felt = after.between(0, over + SETTLING_SECONDS);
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
  private static double allowed(Facts facts, List<String> groups, String column, int row) {
    if (column.equals(Signal.LOAD_RATE.key())) {
      double ordered = facts.value(Series.ORDERED_LOAD, row);
      return Double.isNaN(ordered) ? Double.POSITIVE_INFINITY : ordered;
    }
    double allowed = 0;
    for (String group : groups) {
      double cap = facts.value(Series.cap(group), row);
      double lag = facts.value(Signal.LAG.key(group), row);
      allowed +=
          Math.min(
              Double.isNaN(cap) ? Double.POSITIVE_INFINITY : cap,
              Double.isNaN(lag) ? Double.POSITIVE_INFINITY : lag);
    }
    return allowed;
  }

  /** By the row in which each first showed. */
  private static NavigableMap<Integer, String> signs(
      List<String> groups, Rows rows, boolean mayStopLoad) {
    NavigableMap<Integer, String> signs = new TreeMap<>();
    BiConsumer<Rows, String> first =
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
  static Rows without(List<FaultCost> faults, Facts facts, Rows rows) {
    Rows calm = rows;
    for (FaultCost cost : faults) {
      double begun = cost.record.begun();
      double undone = Objects.requireNonNullElse(cost.record.undone(), facts.elapsed());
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
                  facts.run().series().elapsed(row) <= begun + 0.1
                      || facts.run().series().elapsed(row) > end);
    }
    return calm;
  }
}
