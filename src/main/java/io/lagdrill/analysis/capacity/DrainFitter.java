package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.FaultCost;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.Guard;
import io.lagdrill.engine.GroupRecovery;
import io.lagdrill.engine.OperatorOverrides;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.journal.PartitionRow;
import io.lagdrill.journal.TimeSeries;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Fits a {@link DrainFit} to the seconds in which a group drained a backlog undisturbed. */
public final class DrainFitter {
  /** The clients are the bottleneck from this CPU utilization on. */
  public static final double CPU_BOUND = 0.8;

  /** The brokers' disks are the bottleneck from this utilization on. */
  public static final double DISK_BOUND = 0.9;

  private static final int MIN_ROWS = 3;
  private static final int MAX_WARM_UP_ROWS = 30;

  /** A group that drains at this share of its cap is limited by the cap. */
  private static final double AT_CAP_SHARE = 0.85;

  /** Consumers that work or write for less than this share of their time are waiting to fetch. */
  private static final double MIN_BUSY_SHARE = 0.6;

  /** A guard can be throttling while its signal is within this share of its threshold. */
  private static final double GUARD_MARGIN = 0.2;

  private final RunView view;
  private final RecoveryResult recovery;
  private final String group;
  private final String rateColumn;
  private final double start;

  /** The time at which the operator last changed the group's settings. */
  private final double lastTuned;

  private final PartitionDistribution distribution;
  private final List<Double> consumerShares;

  /** The seconds with a backlog between the ramp and the first step, free of faults and stalls. */
  private final SeriesSlice usable;

  private DrainFitter(RunView view, RecoveryResult recovery, List<FaultCost> faults) {
    this.view = view;
    this.recovery = recovery;
    group = recovery.group();
    rateColumn = Signal.DRAIN_RATE.key(group);
    start = recovery.phaseState().start();
    lastTuned =
        view.state().orElseThrow().overrides().changes().stream()
            .filter(change -> change.group().equals(group))
            .mapToDouble(OperatorOverrides.Change::elapsed)
            .max()
            .orElse(-Double.MAX_VALUE);
    double from =
        Math.max(
            start
                + recovery.groupRecovery().joiningSeconds()
                + recovery.groupRecovery().rampingSeconds(),
            lastTuned + 2);
    distribution = PartitionDistribution.of(view, group, start, from + 1);
    consumerShares = distribution.consumerShares(view.consumers(group));

    double until =
        recovery.groupRecovery().steps().stream()
            .mapToDouble(GroupRecovery.TakenStep::elapsed)
            .findFirst()
            .orElse(start + recovery.seconds());
    // Seconds with no progress count against a group, unless the drill itself may have paused it.
    boolean mayBePaused = recovery.allGroups().disturbedBy() != null || recovery.exempt();
    usable =
        FaultCost.without(faults, view, view.rows().between(from, until).withoutStalls())
            .where(
                row ->
                    !(view.value(Signal.LAG.key(group), row)
                        <= view.value(Signal.LOAD_RATE.key(), row) / 2))
            .where(row -> view.value(rateColumn, row) > (mayBePaused ? 0 : -1));
  }

  /** Fits a group to the recovery with the most usable seconds. Returns empty if none has data. */
  static Optional<DrainFit> of(RunView view, String group, List<FaultCost> faults) {
    return view.recoveries(group).stream()
        .map(recovery -> new DrainFitter(view, recovery, faults))
        .max(Comparator.comparingInt(fitter -> fitter.usable.size()))
        .flatMap(DrainFitter::fit);
  }

  private Optional<DrainFit> fit() {
    if (usable.rate(rateColumn).orElse(0) <= 0) {
      return lowerBound();
    }
    SeriesSlice allBusy = ifEnough(usable.between(0, allConsumersBusyUntil())).orElse(usable);
    // Connections, the JIT and throttles settle in the first seconds, which count as start-up time.
    SeriesSlice steady =
        ifEnough(allBusy.skip(Math.min(MAX_WARM_UP_ROWS, allBusy.size() / 3))).orElse(allBusy);
    SeriesSlice contended = contended(steady);
    Bottleneck bottleneck = bottleneck(contended);
    boolean capped = bottleneck == Bottleneck.GUARD || bottleneck == Bottleneck.MAX_RATE;
    SeriesSlice rows = capped ? ifEnough(steady.where(this::atCap)).orElse(steady) : contended;
    double rate = rows.rate(rateColumn).orElseThrow();
    SeriesSlice tail = usable.between(allBusy.end(), Double.MAX_VALUE);
    int consumers = consumerShares.size();
    double consumerRate = Math.max(rate / consumers, busyConsumerRate(ifEnough(tail).orElse(rows)));
    double uncappedRate =
        capped
            ? Math.max(
                rate,
                Math.min(
                    consumerRate * consumers,
                    Math.max(1.5 * rate, usable.max(rateColumn).orElse(0))))
            : rate;
    double contention = bottleneck.isSharedResource() ? contention(steady, rows, rate) : 0;
    double soloRate = uncappedRate + contention * otherGroupsRate(rows);
    return Optional.of(
        new DrainFit(
            recovery,
            distribution,
            consumerShares,
            rows,
            bottleneck,
            bottleneck == Bottleneck.GUARD ? throttlingGuards(rows) : List.of(),
            rate,
            uncappedRate,
            Math.max(consumerRate, soloRate / consumers),
            startupSeconds(steady, rate),
            contention,
            soloRate));
  }

  /** Returns a lower bound for the rate of a group that caught up too soon to be measured. */
  private Optional<DrainFit> lowerBound() {
    if (!recovery.caughtUp()
        || recovery.groupRecovery().startedCaughtUp()
        || recovery.startLag() == 0) {
      return Optional.empty();
    }
    double inflow =
        recovery.phaseState().produced()
            / Math.max(1, recovery.phaseState().clock())
            * view.drill().shareOf(group, view.drill().workload().shares());
    double rate =
        Math.max(
            inflow + recovery.startLag() / Math.max(0.1, recovery.seconds()),
            view.recovering(group).max(rateColumn).orElse(0));
    return Optional.of(
        new DrainFit(
            recovery,
            distribution,
            consumerShares,
            usable.skip(usable.size()),
            Bottleneck.FETCH,
            List.of(),
            rate,
            rate,
            rate,
            0,
            0,
            rate));
  }

  private Optional<SeriesSlice> ifEnough(SeriesSlice rows) {
    return rows.size() >= MIN_ROWS && rows.rate(rateColumn).orElse(0) > 0
        ? Optional.of(rows)
        : Optional.empty();
  }

  /** Returns the time of the last sample at which every consumer still had a backlog. */
  private double allConsumersBusyUntil() {
    double last = start;
    double minLag = usable.rate(rateColumn).orElse(0) / consumerShares.size() / 2;
    for (List<PartitionRow> rows : view.partitions(group).tailMap(start, false).values()) {
      PartitionDistribution sample = new PartitionDistribution(rows, true);
      long busy =
          sample.partitionsByConsumer().stream()
              .filter(assigned -> PartitionDistribution.totalLag(assigned) > minLag)
              .count();
      if (busy < consumerShares.size()
          && rows.get(0).elapsed() > lastTuned + 2
          && sample.isFullyAssigned()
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

  /** Returns the seconds in which the other groups drained most, or all if those are too few. */
  private SeriesSlice contended(SeriesSlice rows) {
    double peak = SeriesSlice.percentile(rows.known(this::otherGroupsRate), 0.9).orElse(0);
    return ifEnough(rows.where(row -> otherGroupsRate(row) >= peak / 3)).orElse(rows);
  }

  /** Estimates {@link DrainFit#contention} from how much faster the group was in quiet seconds. */
  private double contention(SeriesSlice steady, SeriesSlice contended, double rate) {
    double others = otherGroupsRate(contended);
    return ifEnough(steady.where(row -> otherGroupsRate(row) < others / 3))
        .map(
            quiet ->
                Math.max(
                    0,
                    (quiet.rate(rateColumn).orElse(0) - rate) / (others - otherGroupsRate(quiet))))
        .orElse(0.0);
  }

  private double otherGroupsRate(SeriesSlice rows) {
    return rows.known(this::otherGroupsRate).average().orElse(0);
  }

  private double otherGroupsRate(int row) {
    return Math.max(0, view.value(Signal.DRAIN_RATE.key(), row) - view.value(rateColumn, row));
  }

  private boolean atCap(int row) {
    return view.value(rateColumn, row) >= AT_CAP_SHARE * view.value(TimeSeries.cap(group), row);
  }

  private Bottleneck bottleneck(SeriesSlice rows) {
    SeriesSlice capped = rows.where(this::atCap);
    if (capped.size() * 2 >= rows.size()) {
      double maxRate = view.settings(group).orElseThrow().maxRate();
      return capped.median(TimeSeries.cap(group)).orElse(0) < maxRate * 0.99
          ? Bottleneck.GUARD
          : Bottleneck.MAX_RATE;
    }
    if (view.drill().group(group).isExternal()) {
      return Bottleneck.APPLICATION;
    }
    double consumerNanos = rows.seconds() * consumerShares.size() * 1e9;
    double work = rows.count(GroupTally.Counter.WORK_NANOS, group) / consumerNanos;
    double write = rows.count(GroupTally.Counter.WRITE_NANOS, group) / consumerNanos;
    if (work + write >= MIN_BUSY_SHARE && work > write) {
      return consumerShares.size() >= view.drill().partitionsOf(group)
          ? Bottleneck.PARTITIONS
          : Bottleneck.WORK;
    }
    if (rows.mean(Signal.CLIENT_CPU.key()).orElse(0) >= CPU_BOUND) {
      return Bottleneck.CLIENT;
    }
    if (work + write >= MIN_BUSY_SHARE) {
      return Bottleneck.DATABASE;
    }
    return rows.mean(Signal.BROKER_IO_UTIL.key()).orElse(0) >= DISK_BOUND
        ? Bottleneck.BROKER_DISK
        : Bottleneck.FETCH;
  }

  /**
   * Returns the guards that can have capped the drain in some seconds. A run stores only the lowest
   * cap and not who set it, so these are the guards whose signal was near or past its threshold.
   */
  private List<Guard> throttlingGuards(SeriesSlice rows) {
    return view.drill().guards().stream()
        .filter(
            guard -> guard.then() == Guard.Action.THROTTLE_DRAIN && guard.watches(recovery.phase()))
        .filter(
            guard ->
                rows.values(guard.when().signal())
                    .anyMatch(value -> nearThreshold(guard.when(), value)))
        .toList();
  }

  private static boolean nearThreshold(Guard.Condition when, double value) {
    double margin = GUARD_MARGIN * Math.abs(when.threshold().limit());
    return when.threshold().holds(when.firesAbove() ? value + margin : value - margin);
  }

  /**
   * Returns the messages that a consumer drains for each second that it works or writes. One that
   * does neither is taken to be able to drain more than the whole group did.
   */
  private double busyConsumerRate(SeriesSlice rows) {
    if (view.drill().group(group).isExternal()) {
      return 0;
    }
    double busySeconds =
        (rows.count(GroupTally.Counter.WORK_NANOS, group)
                + rows.count(GroupTally.Counter.WRITE_NANOS, group))
            / 1e9;
    double limit = 1.5 * usable.max(rateColumn).orElse(0);
    return busySeconds > 0 ? Math.min(limit, rows.sum(rateColumn) / busySeconds) : limit;
  }

  /** Returns the time lost before the steady seconds, compared with draining at full rate. */
  private double startupSeconds(SeriesSlice steady, double rate) {
    double joining = recovery.groupRecovery().joiningSeconds();
    double first = view.stored().series().elapsed(steady.indices().findFirst().orElseThrow());
    // The simulation has its own ramp, so the run's ramp does not count as start-up time.
    double ramping = recovery.groupRecovery().rampingSeconds();
    SeriesSlice early =
        view.rows().between(ramping > 0 ? start + joining + ramping : start, first - 0.01);
    boolean undisturbed =
        lastTuned < start
            && early.between(start + joining, first).size()
                == usable.between(start, first - 0.01).size();
    return undisturbed
        ? (ramping > 0 ? joining : 0) + Math.max(0, early.seconds() - early.sum(rateColumn) / rate)
        : joining;
  }
}
