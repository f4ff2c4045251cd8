package io.lagdrill.analysis;

import io.lagdrill.engine.Landing;
import io.lagdrill.engine.Steering;
import io.lagdrill.journal.PartitionRow;
import io.lagdrill.journal.Series;
import io.lagdrill.protocol.GroupTally;
import io.lagdrill.signal.Signal;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Reads a {@link Fit} from the seconds in which a group drained a backlog undisturbed. */
final class Fitting {
  private static final int FEWEST_ROWS = 3;
  private static final int LONGEST_WARM_UP = 30;
  private static final double AT_CAP = 0.85;
  private static final double BUSY = 0.6;
  static final double CPU_BOUND = 0.8;
  static final double DISK_BOUND = 0.9;

  private final Facts facts;
  private final Recovery recovery;
  private final String group;
  private final String column;
  private final double start;
  private final double tuned;
  private final Spread spread;
  private final List<Double> lanes;
  private final Rows usable;

  private Fitting(Facts facts, Recovery recovery, List<FaultCost> faults) {
    this.facts = facts;
    this.recovery = recovery;
    group = recovery.group();
    column = Signal.DRAIN_RATE.key(group);
    start = recovery.record().start();
    tuned =
        facts.state().orElseThrow().steering().changes().stream()
            .filter(change -> change.group().equals(group))
            .mapToDouble(Steering.Change::elapsed)
            .max()
            .orElse(-Double.MAX_VALUE);
    double from =
        Math.max(start + recovery.landing().joining() + recovery.landing().ramping(), tuned + 2);
    spread = Spread.of(facts, group, start, from + 1);
    lanes = spread.lanes(facts.consumers(group));

    double until =
        recovery.landing().steps().stream()
            .mapToDouble(Landing.Taken::elapsed)
            .findFirst()
            .orElse(start + recovery.spent());
    boolean stops = recovery.whole().disturbedBy() != null || recovery.exempt();
    usable =
        FaultCost.without(faults, facts, facts.rows().between(from, until).withoutStalls())
            .where(
                row ->
                    !(facts.value(Signal.LAG.key(group), row)
                        <= facts.value(Signal.LOAD_RATE.key(), row) / 2))
            .where(row -> facts.value(column, row) > (stops ? 0 : -1));
  }

  /** From the recovery that shows most of it. Empty if none shows anything. */
  static Optional<Fit> of(Facts facts, String group, List<FaultCost> faults) {
    return facts.recoveries(group).stream()
        .map(recovery -> new Fitting(facts, recovery, faults))
        .max(Comparator.comparingInt(fitting -> fitting.usable.size()))
        .flatMap(Fitting::fit);
  }

  private Optional<Fit> fit() {
    if (usable.rate(column).orElse(0) <= 0) {
      return rough();
    }
    Rows whole = enough(usable.between(0, firstConsumerDone())).orElse(usable);
    // Connections, compilers and throttles settle in the first seconds, which count as a delay.
    Rows settled = enough(whole.skip(Math.min(LONGEST_WARM_UP, whole.size() / 3))).orElse(whole);
    Rows crowded = crowded(settled);
    Bound bound = bound(crowded);
    boolean capped = bound == Bound.GUARD || bound == Bound.MAX_RATE;
    Rows rows = capped ? enough(settled.where(this::atCap)).orElse(settled) : crowded;
    double rate = rows.rate(column).orElseThrow();
    Rows tail = usable.between(whole.end(), Double.MAX_VALUE);
    double each = Math.max(rate / lanes.size(), whileBusy(enough(tail).orElse(rows)));
    double free =
        capped
            ? Math.max(
                rate,
                Math.min(each * lanes.size(), Math.max(1.5 * rate, usable.max(column).orElse(0))))
            : rate;
    double crowding = bound.saturated() ? crowding(settled, rows, rate) : 0;
    double alone = free + crowding * others(rows);
    return Optional.of(
        new Fit(
            recovery,
            spread,
            lanes,
            rows,
            bound,
            rate,
            free,
            Math.max(each, alone / lanes.size()),
            delay(settled, rate),
            crowding,
            alone));
  }

  /** A group that was done at once is at least as fast as that shows. */
  private Optional<Fit> rough() {
    if (!recovery.caughtUp() || recovery.landing().startedInside() || recovery.startLag() == 0) {
      return Optional.empty();
    }
    double inflow =
        recovery.record().produced()
            / Math.max(1, recovery.record().clock())
            * facts.drill().shareOf(group, facts.drill().workload().shares());
    double rate =
        Math.max(
            inflow + recovery.startLag() / Math.max(0.1, recovery.spent()),
            facts.recovering(group).max(column).orElse(0));
    return Optional.of(
        new Fit(
            recovery,
            spread,
            lanes,
            usable.skip(usable.size()),
            Bound.FETCH,
            rate,
            rate,
            rate,
            0,
            0,
            rate));
  }

  private Optional<Rows> enough(Rows rows) {
    return rows.size() >= FEWEST_ROWS && rows.rate(column).orElse(0) > 0
        ? Optional.of(rows)
        : Optional.empty();
  }

  /** The last sample at which every consumer still had a backlog of its own. */
  private double firstConsumerDone() {
    double last = start;
    double least = usable.rate(column).orElse(0) / lanes.size() / 2;
    for (List<PartitionRow> rows : facts.partitions(group).tailMap(start, false).values()) {
      long busy =
          new Spread(rows, true)
              .held().stream().filter(held -> Spread.weight(held) > least).count();
      if (busy < lanes.size()
          && rows.get(0).elapsed() > tuned + 2
          && new Spread(rows, true).owned()
          && isUsable(rows.get(0).elapsed())) {
        return last;
      }
      last = rows.get(0).elapsed();
    }
    return Double.MAX_VALUE;
  }

  private boolean isUsable(double elapsed) {
    return usable.between(elapsed - 0.5, elapsed + 0.5).size() > 0;
  }

  /** The seconds in which the other groups drained most, unless those are too few. */
  private Rows crowded(Rows rows) {
    double most = Rows.percentile(rows.known(this::others), 0.9).orElse(0);
    return enough(rows.where(row -> others(row) >= most / 3)).orElse(rows);
  }

  private double crowding(Rows settled, Rows crowded, double rate) {
    double others = others(crowded);
    return enough(settled.where(row -> others(row) < others / 3))
        .map(calm -> Math.max(0, (calm.rate(column).orElse(0) - rate) / (others - others(calm))))
        .orElse(0.0);
  }

  private double others(Rows rows) {
    return rows.known(this::others).average().orElse(0);
  }

  private double others(int row) {
    return Math.max(0, facts.value(Signal.DRAIN_RATE.key(), row) - facts.value(column, row));
  }

  private boolean atCap(int row) {
    return facts.value(column, row) >= AT_CAP * facts.value(Series.cap(group), row);
  }

  private Bound bound(Rows rows) {
    Rows held = rows.where(this::atCap);
    if (held.size() * 2 >= rows.size()) {
      double own = facts.tuning(group).orElseThrow().maxRate();
      return held.median(Series.cap(group)).orElse(0) < own * 0.99 ? Bound.GUARD : Bound.MAX_RATE;
    }
    if (facts.drill().group(group).isExternal()) {
      return Bound.APPLICATION;
    }
    double time = rows.seconds() * lanes.size() * 1e9;
    double work = rows.count(GroupTally.Counter.WORK_NANOS, group) / time;
    double write = rows.count(GroupTally.Counter.WRITE_NANOS, group) / time;
    if (work + write >= BUSY && work > write) {
      return lanes.size() >= facts.drill().partitionsOf(group) ? Bound.PARTITIONS : Bound.WORK;
    }
    if (rows.mean(Signal.CLIENT_CPU.key()).orElse(0) >= CPU_BOUND) {
      return Bound.CLIENT;
    }
    if (work + write >= BUSY) {
      return Bound.DATABASE;
    }
    return rows.mean(Signal.BROKER_IO_UTIL.key()).orElse(0) >= DISK_BOUND
        ? Bound.BROKER_DISK
        : Bound.FETCH;
  }

  /** What a consumer drains in a second of work and writes; with neither, all the group's rate. */
  private double whileBusy(Rows rows) {
    double busy =
        (rows.count(GroupTally.Counter.WORK_NANOS, group)
                + rows.count(GroupTally.Counter.WRITE_NANOS, group))
            / 1e9;
    double most = 1.5 * usable.max(column).orElse(0);
    return facts.drill().group(group).isExternal()
        ? 0
        : busy > 0 ? Math.min(most, rows.sum(column) / busy) : most;
  }

  private double delay(Rows settled, double rate) {
    double joining = recovery.landing().joining();
    double first = facts.run().series().elapsed(settled.indices().findFirst().orElseThrow());
    // The model ramps up by itself, so the seconds of the run's own ramp are no part of the delay.
    double ramping = recovery.landing().ramping();
    Rows early =
        facts.rows().between(ramping > 0 ? start + joining + ramping : start, first - 0.01);
    boolean plain =
        tuned < start
            && early.between(start + joining, first).size()
                == usable.between(start, first - 0.01).size();
    return plain
        ? (ramping > 0 ? joining : 0) + Math.max(0, early.seconds() - early.sum(column) / rate)
        : joining;
  }
}
