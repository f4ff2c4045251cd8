package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.FaultCost;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.engine.GroupRecovery;
import io.lagdrill.engine.OperatorOverrides;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.journal.PartitionRow;
import io.lagdrill.journal.TimeSeries;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Reads a {@link DrainFit} from the seconds in which a group drained a backlog undisturbed. */
public final class DrainFitter {
  private static final int FEWEST_ROWS = 3;
  private static final int LONGEST_WARM_UP = 30;
  private static final double AT_CAP = 0.85;
  private static final double BUSY = 0.6;
  public static final double CPU_BOUND = 0.8;
  public static final double DISK_BOUND = 0.9;

  private final RunView view;
  private final RecoveryResult recovery;
  private final String group;
  private final String column;
  private final double start;
  private final double tuned;
  private final PartitionDistribution distribution;
  private final List<Double> lanes;
  private final SeriesSlice usable;

  private DrainFitter(RunView view, RecoveryResult recovery, List<FaultCost> faults) {
    this.view = view;
    this.recovery = recovery;
    group = recovery.group();
    column = Signal.DRAIN_RATE.key(group);
    start = recovery.record().start();
    tuned =
        view.state().orElseThrow().steering().changes().stream()
            .filter(change -> change.group().equals(group))
            .mapToDouble(OperatorOverrides.Change::elapsed)
            .max()
            .orElse(-Double.MAX_VALUE);
    double from =
        Math.max(
            start + recovery.groupRecovery().joining() + recovery.groupRecovery().ramping(),
            tuned + 2);
    distribution = PartitionDistribution.of(view, group, start, from + 1);
    lanes = distribution.lanes(view.consumers(group));

    double until =
        recovery.groupRecovery().steps().stream()
            .mapToDouble(GroupRecovery.TakenStep::elapsed)
            .findFirst()
            .orElse(start + recovery.spent());
    boolean stops = recovery.allGroups().disturbedBy() != null || recovery.exempt();
    usable =
        FaultCost.without(faults, view, view.rows().between(from, until).withoutStalls())
            .where(
                row ->
                    !(view.value(Signal.LAG.key(group), row)
                        <= view.value(Signal.LOAD_RATE.key(), row) / 2))
            .where(row -> view.value(column, row) > (stops ? 0 : -1));
  }

  /** From the recovery that shows most of it. Empty if none shows anything. */
  static Optional<DrainFit> of(RunView view, String group, List<FaultCost> faults) {
    return view.recoveries(group).stream()
        .map(recovery -> new DrainFitter(view, recovery, faults))
        .max(Comparator.comparingInt(fitter -> fitter.usable.size()))
        .flatMap(DrainFitter::fit);
  }

  private Optional<DrainFit> fit() {
    if (usable.rate(column).orElse(0) <= 0) {
      return rough();
    }
    SeriesSlice whole = enough(usable.between(0, firstConsumerDone())).orElse(usable);
    // Connections, compilers and throttles settle in the first seconds, which count as a delay.
    SeriesSlice settled =
        enough(whole.skip(Math.min(LONGEST_WARM_UP, whole.size() / 3))).orElse(whole);
    SeriesSlice crowded = crowded(settled);
    Bottleneck bottleneck = bottleneck(crowded);
    boolean capped = bottleneck == Bottleneck.GUARD || bottleneck == Bottleneck.MAX_RATE;
    SeriesSlice rows = capped ? enough(settled.where(this::atCap)).orElse(settled) : crowded;
    double rate = rows.rate(column).orElseThrow();
    SeriesSlice tail = usable.between(whole.end(), Double.MAX_VALUE);
    double each = Math.max(rate / lanes.size(), whileBusy(enough(tail).orElse(rows)));
    double free =
        capped
            ? Math.max(
                rate,
                Math.min(each * lanes.size(), Math.max(1.5 * rate, usable.max(column).orElse(0))))
            : rate;
    double crowding = bottleneck.saturated() ? crowding(settled, rows, rate) : 0;
    double alone = free + crowding * others(rows);
    return Optional.of(
        new DrainFit(
            recovery,
            distribution,
            lanes,
            rows,
            bottleneck,
            rate,
            free,
            Math.max(each, alone / lanes.size()),
            delay(settled, rate),
            crowding,
            alone));
  }

  /** A group that was done at once is at least as fast as that shows. */
  private Optional<DrainFit> rough() {
    if (!recovery.caughtUp()
        || recovery.groupRecovery().startedInside()
        || recovery.startLag() == 0) {
      return Optional.empty();
    }
    double inflow =
        recovery.record().produced()
            / Math.max(1, recovery.record().clock())
            * view.drill().shareOf(group, view.drill().workload().shares());
    double rate =
        Math.max(
            inflow + recovery.startLag() / Math.max(0.1, recovery.spent()),
            view.recovering(group).max(column).orElse(0));
    return Optional.of(
        new DrainFit(
            recovery,
            distribution,
            lanes,
            usable.skip(usable.size()),
            Bottleneck.FETCH,
            rate,
            rate,
            rate,
            0,
            0,
            rate));
  }

  private Optional<SeriesSlice> enough(SeriesSlice rows) {
    return rows.size() >= FEWEST_ROWS && rows.rate(column).orElse(0) > 0
        ? Optional.of(rows)
        : Optional.empty();
  }

  /** The last sample at which every consumer still had a backlog of its own. */
  private double firstConsumerDone() {
    double last = start;
    double least = usable.rate(column).orElse(0) / lanes.size() / 2;
    for (List<PartitionRow> rows : view.partitions(group).tailMap(start, false).values()) {
      long busy =
          new PartitionDistribution(rows, true)
              .held().stream().filter(held -> PartitionDistribution.weight(held) > least).count();
      if (busy < lanes.size()
          && rows.get(0).elapsed() > tuned + 2
          && new PartitionDistribution(rows, true).owned()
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
  private SeriesSlice crowded(SeriesSlice rows) {
    double most = SeriesSlice.percentile(rows.known(this::others), 0.9).orElse(0);
    return enough(rows.where(row -> others(row) >= most / 3)).orElse(rows);
  }

  private double crowding(SeriesSlice settled, SeriesSlice crowded, double rate) {
    double others = others(crowded);
    return enough(settled.where(row -> others(row) < others / 3))
        .map(calm -> Math.max(0, (calm.rate(column).orElse(0) - rate) / (others - others(calm))))
        .orElse(0.0);
  }

  private double others(SeriesSlice rows) {
    return rows.known(this::others).average().orElse(0);
  }

  private double others(int row) {
    return Math.max(0, view.value(Signal.DRAIN_RATE.key(), row) - view.value(column, row));
  }

  private boolean atCap(int row) {
    return view.value(column, row) >= AT_CAP * view.value(TimeSeries.cap(group), row);
  }

  private Bottleneck bottleneck(SeriesSlice rows) {
    SeriesSlice held = rows.where(this::atCap);
    if (held.size() * 2 >= rows.size()) {
      double own = view.tuning(group).orElseThrow().maxRate();
      return held.median(TimeSeries.cap(group)).orElse(0) < own * 0.99
          ? Bottleneck.GUARD
          : Bottleneck.MAX_RATE;
    }
    if (view.drill().group(group).isExternal()) {
      return Bottleneck.APPLICATION;
    }
    double time = rows.seconds() * lanes.size() * 1e9;
    double work = rows.count(GroupTally.Counter.WORK_NANOS, group) / time;
    double write = rows.count(GroupTally.Counter.WRITE_NANOS, group) / time;
    if (work + write >= BUSY && work > write) {
      return lanes.size() >= view.drill().partitionsOf(group)
          ? Bottleneck.PARTITIONS
          : Bottleneck.WORK;
    }
    if (rows.mean(Signal.CLIENT_CPU.key()).orElse(0) >= CPU_BOUND) {
      return Bottleneck.CLIENT;
    }
    if (work + write >= BUSY) {
      return Bottleneck.DATABASE;
    }
    return rows.mean(Signal.BROKER_IO_UTIL.key()).orElse(0) >= DISK_BOUND
        ? Bottleneck.BROKER_DISK
        : Bottleneck.FETCH;
  }

  /** What a consumer drains in a second of work and writes; with neither, all the group's rate. */
  private double whileBusy(SeriesSlice rows) {
    double busy =
        (rows.count(GroupTally.Counter.WORK_NANOS, group)
                + rows.count(GroupTally.Counter.WRITE_NANOS, group))
            / 1e9;
    double most = 1.5 * usable.max(column).orElse(0);
    return view.drill().group(group).isExternal()
        ? 0
        : busy > 0 ? Math.min(most, rows.sum(column) / busy) : most;
  }

  private double delay(SeriesSlice settled, double rate) {
    double joining = recovery.groupRecovery().joining();
    double first = view.stored().series().elapsed(settled.indices().findFirst().orElseThrow());
    // The model ramps up by itself, so the seconds of the run's own ramp are no part of the delay.
    double ramping = recovery.groupRecovery().ramping();
    SeriesSlice early =
        view.rows().between(ramping > 0 ? start + joining + ramping : start, first - 0.01);
    boolean plain =
        tuned < start
            && early.between(start + joining, first).size()
                == usable.between(start, first - 0.01).size();
    return plain
        ? (ramping > 0 ? joining : 0) + Math.max(0, early.seconds() - early.sum(column) / rate)
        : joining;
  }
}
