package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.engine.OperatorOverrides;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.journal.PartitionRow;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;

/** Fits a {@link DrainFit} to the seconds in which a group drained a backlog undisturbed. */
final class DrainFitter {
  private static final int MIN_ROWS = 3;
  private static final int MAX_WARM_UP_ROWS = 30;

  /**
   * A group that a cap or its own idle consumers held back is taken to be at most this much faster
   * without.
   */
  private static final double MAX_UNSEEN_SPEEDUP = 1.5;

  private final RunView view;
  private final RecoveryResult recovery;
  private final String group;
  private final String rateColumn;
  private final double start;

  /** The time at which the operator last changed the group's settings. */
  private final double lastTuned;

  private final PartitionDistribution distribution;
  private final List<Double> consumerShares;
  private final BottleneckFinder bottlenecks;

  /** The seconds with a backlog between the ramp and the first step, free of faults and stalls. */
  private final SeriesSlice usable;

  private DrainFitter(RunView view, RecoveryResult recovery) {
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
    double from = Math.max(recovery.fullSpeedFrom(), lastTuned + 2);
    distribution = PartitionDistribution.of(view, group, start, from + 1);
    consumerShares = distribution.consumerShares(view.consumers(group));

    bottlenecks = new BottleneckFinder(view, recovery, distribution, consumerShares.size());
    // Seconds with no progress count against a group, unless the drill itself may have paused it.
    usable =
        view.disturbances()
            .undisturbed(group, view.rows().between(from, recovery.fullSpeedUntil()))
            .where(row ->
                !(view.value(Signal.LAG.key(group), row)
                    <= view.value(Signal.LOAD_RATE.key(), row) / 2))
            .where(row -> view.value(rateColumn, row) > (recovery.mayHaveBeenPaused() ? 0 : -1));
  }

  /** Fits a group to the recovery with the most usable seconds. Returns empty if none has data. */
  static Optional<DrainFit> of(RunView view, String group) {
    return view.recoveries(group).stream()
        .map(recovery -> new DrainFitter(view, recovery))
        .max(Comparator.comparingInt(fitter -> fitter.usable.size()))
        .flatMap(DrainFitter::fit);
  }

  private Optional<DrainFit> fit() {
    if (usable.rate(rateColumn).orElse(0) <= 0) {
      return lowerBound();
    }
    return Optional.of(
        bottlenecks.waitedFor(usable).map(this::fitBursts).orElseGet(this::fitSteady));
  }

  private DrainFit fitSteady() {
    Optional<SeriesSlice> withAllBusy = ifEnough(usable.between(0, allConsumersBusyUntil()));
    SeriesSlice allBusy = withAllBusy.orElse(usable);
    // Connections, the JIT and throttles settle in the first seconds, which count as start-up time.
    SeriesSlice steady =
        ifEnough(allBusy.skip(Math.min(MAX_WARM_UP_ROWS, allBusy.size() / 3))).orElse(allBusy);
    SeriesSlice contended = contended(steady);
    Bottleneck bottleneck = bottlenecks.ofRate(contended);
    SeriesSlice rows =
        bottleneck.isCap() ? ifEnough(steady.where(bottlenecks::atCap)).orElse(steady) : contended;
    double measured = rows.rate(rateColumn).orElseThrow();
    int consumers = consumerShares.size();
    double busyRate =
        busyConsumerRate(ifEnough(usable.between(allBusy.end(), Double.MAX_VALUE)).orElse(rows));
    double uncapped = measured;
    if (bottleneck.isCap()) {
      uncapped =
          Math.min(
              busyRate * consumers,
              Math.max(MAX_UNSEEN_SPEEDUP * measured, usable.max(rateColumn).orElse(0)));
    } else if (withAllBusy.isEmpty()) {
      // Some consumers finished at once, so the mean rate is below that of the whole group.
      uncapped =
          Math.min(
              busyRate * consumers,
              bottleneck.isSharedResource() ? usable.max(rateColumn).orElse(0) : Double.MAX_VALUE);
    }
    uncapped = Math.max(measured, uncapped);

    CostFit costs =
        CostFit.of(view, recovery, contended(allBusy), rows, consumers, uncapped / measured);
    double speedup = costs.speedAtEnd();
    double contention = bottleneck.isSharedResource() ? contention(steady, rows, measured) : 0;
    double solo = uncapped + contention * otherGroupsRate(rows);
    DrainFit.Rates rates =
        new DrainFit.Rates(
            uncapped * speedup,
            solo * speedup,
            Math.max(busyRate, solo / consumers) * speedup,
            contention);
    double rate = bottleneck.isCap() ? measured : rates.uncapped();
    return new DrainFit(
        recovery,
        distribution,
        consumerShares,
        rows,
        bottlenecks.ofRecovery(
            bottleneck,
            view.disturbances().undisturbed(group, view.rows(recovery)),
            costs.curve().slowdown()),
        bottleneck,
        bottleneck == Bottleneck.GUARD ? bottlenecks.throttlingGuards(rows) : List.of(),
        rate,
        rates,
        startupSeconds(
            steady,
            withAllBusy.isPresent() && !bottleneck.isCap()
                ? drained -> rate * costs.curve().factor(drained)
                : drained -> measured),
        costs.curve());
  }

  /**
   * Fits one mean rate to a group that waits for locks or for a quota, and drains in bursts
   * between.
   */
  private DrainFit fitBursts(Bottleneck bottleneck) {
    SeriesSlice rows = bottleneck == Bottleneck.QUOTA ? wholeQuotaCycles() : usable;
    double rate = rows.rate(rateColumn).orElseThrow();
    // A quota's bursts are regular, so their scatter says nothing about the mean.
    double scatter =
        bottleneck == Bottleneck.QUOTA
            ? 0
            : MessageCosts.of(view, group, rows, WarmUp.none(view), true).line().scatter();
    return new DrainFit(
        recovery,
        distribution,
        consumerShares,
        rows,
        bottleneck,
        bottleneck,
        List.of(),
        rate,
        new DrainFit.Rates(rate, rate, rate, 0),
        recovery.groupRecovery().joiningSeconds(),
        SpeedCurve.constant(new Spread(scatter, 1)));
  }

  /**
   * Returns the seconds that show a quota's rate. A broker allows a burst at first, and the hold
   * for the last burst comes after the recovery, so both are left out if enough remains.
   */
  private SeriesSlice wholeQuotaCycles() {
    List<SeriesSlice> bursts = usable.above(rateColumn, 0).consecutiveRuns();
    SeriesSlice paidFor = bursts.size() > 1 ? usable.between(0, bursts.getLast().start()) : usable;
    SeriesSlice held = usable.rising(GroupTally.Counter.THROTTLED_NANOS, group);
    double from = bursts.size() > 1 ? bursts.get(1).start() : held.range(0, 1).end();
    return ifEnough(paidFor.between(from, Double.MAX_VALUE))
        .or(() -> ifEnough(paidFor))
        .orElse(usable);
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
            Bottleneck.FETCH,
            List.of(),
            rate,
            new DrainFit.Rates(rate, rate, rate, 0),
            0,
            SpeedCurve.constant(new Spread(0, 1))));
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
          && rows.getFirst().elapsed() > lastTuned + 2
          && sample.isFullyAssigned()
          && isUsable(rows.getFirst().elapsed())) {
        return last;
      }
      last = rows.getFirst().elapsed();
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

  /**
   * Estimates {@link DrainFit.Rates#contention} from how much faster the group was in quiet
   * seconds.
   */
  private double contention(SeriesSlice steady, SeriesSlice contended, double rate) {
    double others = otherGroupsRate(contended);
    return ifEnough(steady.where(row -> otherGroupsRate(row) < others / 3))
        .map(quiet ->
            Math.max(
                0, (quiet.rate(rateColumn).orElse(0) - rate) / (others - otherGroupsRate(quiet))))
        .orElse(0.0);
  }

  private double otherGroupsRate(SeriesSlice rows) {
    return rows.known(this::otherGroupsRate).average().orElse(0);
  }

  private double otherGroupsRate(int row) {
    return Math.max(0, view.value(Signal.DRAIN_RATE.key(), row) - view.value(rateColumn, row));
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
    double limit = MAX_UNSEEN_SPEEDUP * usable.max(rateColumn).orElse(0);
    return busySeconds > 0 ? Math.min(limit, rows.sum(rateColumn) / busySeconds) : limit;
  }

  /**
   * Returns the time lost up to the end of the steady seconds, compared with draining at full rate.
   *
   * @param rate gives that rate after so many messages of the recovery
   */
  private double startupSeconds(SeriesSlice steady, DoubleUnaryOperator rate) {
    double joining = recovery.groupRecovery().joiningSeconds();
    if (lastTuned >= start) {
      return joining;
    }
    // The simulation has its own ramp, so the run's ramp does not count as start-up time.
    boolean ramped = recovery.groupRecovery().rampingSeconds() > 0;
    SeriesSlice rows =
        view.disturbances()
            .undisturbed(
                group,
                view.rows().between(ramped ? recovery.fullSpeedFrom() : start, steady.end()));
    double drained = 0;
    double lost = 0;
    for (int at = 0; at < rows.size(); at++) {
      SeriesSlice row = rows.range(at, at + 1);
      double messages = row.sum(rateColumn);
      lost += row.seconds() - messages / rate.applyAsDouble(drained + messages / 2);
      drained += messages;
    }
    return recovery.mayHaveBeenPaused() ? joining : (ramped ? joining : 0) + Math.max(0, lost);
  }
}
