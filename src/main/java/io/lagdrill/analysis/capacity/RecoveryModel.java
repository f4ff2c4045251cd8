package io.lagdrill.analysis.capacity;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Drill;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.simulation.SimulatedCluster;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A simulated cluster whose rates are fitted to a run, and calibrated so that it gives back the
 * run's own times. Every forecast and capacity figure comes from it.
 */
public final class RecoveryModel {
  private record Question(ForecastScenario scenario, SpeedEstimate estimate) {}

  private final RunView view;
  private final Set<String> rejecting;
  private final Map<String, DrainFit> fits = new LinkedHashMap<>();
  private final Map<String, Optional<SpeedCurve.OpenEnd>> openEnds = new HashMap<>();
  private final Map<Question, Map<String, SimulatedRecovery>> answers = new HashMap<>();
  private final Optional<BrokerCache> brokerCache;

  /**
   * The rates at which groups are held, because a cap that the simulation lacks, or reaches more
   * exactly, held them in the run.
   */
  private final Map<String, Double> heldAt = new HashMap<>();

  private @Nullable RecoverySimulator simulator;
  private @Nullable Map<String, Calibration> calibrations;

  /**
   * The database rejected so many messages of the {@code rejecting} groups that their rates say
   * nothing.
   */
  public RecoveryModel(RunView view, Set<String> rejecting) {
    this.view = view;
    this.rejecting = rejecting;
    view.groups().stream()
        .filter(group -> !rejecting.contains(group))
        .forEach(group -> DrainFitter.of(view, group).ifPresent(fit -> fits.put(group, fit)));
    brokerCache = BrokerCache.of(view);
    fits.values().stream()
        .filter(fit -> fit.rateBottleneck() == Bottleneck.MAX_RATE)
        .forEach(fit -> heldAt.put(fit.group(), fit.rate()));
  }

  public RunView view() {
    return view;
  }

  /** Returns a group's fitted drain, or empty if the run did not measure its rate. */
  public Optional<DrainFit> fit(String group) {
    return Optional.ofNullable(fits.get(group)).filter(DrainFit::measured);
  }

  public Optional<Bottleneck> bottleneck(String group) {
    return fit(group).map(DrainFit::bottleneck);
  }

  public Optional<BrokerCache> brokerCache() {
    return brokerCache;
  }

  /** Returns why a group has no {@link #fit}. */
  public Assumption.MissingData whyNotMeasured(String group) {
    return rejecting.contains(group)
        ? Assumption.MissingData.REJECTIONS
        : Assumption.MissingData.GROUP_NOT_MEASURED;
  }

  /** Returns the reason why nothing can be forecast, or empty if the model is usable. */
  public Optional<Assumption.MissingData> missingData() {
    if (view.recoveries().isEmpty()) {
      return Optional.of(Assumption.MissingData.NO_RECOVERY);
    }
    return fits.values().stream().anyMatch(DrainFit::measured)
        ? Optional.empty()
        : Optional.of(
            rejecting.isEmpty()
                ? Assumption.MissingData.NO_GROUP_MEASURED
                : Assumption.MissingData.REJECTIONS);
  }

  private RecoverySimulator simulator() {
    if (simulator == null) {
      simulator =
          RecoverySimulator.of(view, view.slowest().orElseGet(() -> view.recoveries().getFirst()));
    }
    return simulator;
  }

  /**
   * Returns a group's part in the recovery that the model takes its budget, taper and steps from.
   */
  RecoveryResult reference(String group) {
    PhaseState phase = simulator().reference().phaseState();
    return view.recoveries(group).stream()
        .filter(one -> one.phaseState().index() == phase.index())
        .findFirst()
        .orElseThrow();
  }

  /** Returns {@code forecast.budget}, or else the budget of the drill's recovery. */
  public double budgetSeconds() {
    return Seconds.of(
        requireNonNullElse(
            view.drill().forecast().budget(), simulator().reference().phase().budget()));
  }

  boolean hasSteps() {
    return !simulator().reference().phase().steps().isEmpty();
  }

  /** Returns the scenario that repeats the drill's own recovery. */
  public ForecastScenario drillScenario() {
    return new ForecastScenario(
        drillBacklog(), null, simulator().reference().phase().rate(), true, true, Map.of());
  }

  private double drillBacklog() {
    return Math.max(1, view.groups().stream().mapToDouble(this::startLag).max().orElse(0));
  }

  private double startLag(String group) {
    return (double)
        requireNonNullElse(simulator().reference().allGroups().group(group).startLag(), 0L);
  }

  /** Returns a group's starting lag as a share of the largest starting lag of any group. */
  double lagShare(String group) {
    return startLag(group) / drillBacklog();
  }

  /** Returns a group's lag at the start of a scenario. */
  double backlog(ForecastScenario scenario, String group) {
    Drill drill = view.drill();
    return scenario.backlog()
        * (scenario.outage() == null
            ? lagShare(group)
            : drill.shareOf(group, drill.workload().shares())
                / ForecastScenario.largestShare(drill));
  }

  double inflow(ForecastScenario scenario, String group) {
    return simulator().inflow(scenario, group);
  }

  /** Returns where a group's range stops having an upper end, if it does. */
  public Optional<SpeedCurve.OpenEnd> openEnd(String group) {
    return openEnds.computeIfAbsent(group, _ -> fit(group).flatMap(fit -> fit.curve().openEnd()));
  }

  /** Returns whether a group drains more in a scenario than the drill can bound. */
  boolean isOpen(ForecastScenario scenario, String group) {
    double drained = recovery(scenario, SpeedEstimate.EXPECTED, group).drained();
    return Double.isFinite(drained)
        && openEnd(group).filter(end -> drained > end.from()).isPresent();
  }

  /**
   * Returns the time of the slowest of some groups. The slow estimate is infinite where the range
   * is open.
   */
  double seconds(Collection<String> groups, ForecastScenario scenario, SpeedEstimate estimate) {
    return groups.stream()
        .mapToDouble(group ->
            estimate == SpeedEstimate.SLOW && openEnd(group).isPresent() && isOpen(scenario, group)
                ? Double.POSITIVE_INFINITY
                : recovery(scenario, estimate, group).seconds())
        .max()
        .orElse(0);
  }

  List<String> measuredGroups() {
    return view.groups().stream().filter(group -> fit(group).isPresent()).toList();
  }

  /** Returns whether a group has a rate in the model, even if that is only a lower bound. */
  boolean hasRate(String group) {
    return fits.containsKey(group);
  }

  /** Returns the time of the slowest of some groups, with its range. */
  CapacityFigure recoveryTime(Collection<String> groups, ForecastScenario scenario) {
    CapacityFigure time =
        CapacityFigure.estimated(
            Dimension.SECONDS,
            estimate -> scenario.backlog() == 0 ? 0 : seconds(groups, scenario, estimate),
            expected -> CapacityFigure.Basis.forScale(scenario.backlog() / drillBacklog()),
            Assumption.Fixed.NONE);
    boolean open =
        scenario.backlog() > 0 && groups.stream().anyMatch(group -> isOpen(scenario, group));
    return (open ? time.withKind(CapacityFigure.Kind.AT_LEAST) : time)
        .neverIfInfinite(time.value());
  }

  SimulatedRecovery recovery(ForecastScenario scenario, SpeedEstimate estimate, String group) {
    Calibration calibration = calibrations().getOrDefault(group, Calibration.NONE);
    SimulatedRecovery simulated =
        requireNonNull(
            answers
                .computeIfAbsent(
                    new Question(scenario, estimate),
                    _ -> simulate(scenario, estimate, RecoverySimulator.HORIZON))
                .get(group));
    return simulated.withSeconds(calibration.correct(simulated.seconds()));
  }

  private Map<String, Calibration> calibrations() {
    if (calibrations == null) {
      calibrations = new HashMap<>();
      Map<String, SimulatedRecovery> drill =
          simulate(drillScenario(), SpeedEstimate.EXPECTED, RecoverySimulator.HORIZON);
      if (holdUnexplainedCaps(drill)) {
        drill = simulate(drillScenario(), SpeedEstimate.EXPECTED, RecoverySimulator.HORIZON);
      }
      for (String group : measuredGroups()) {
        calibrations.put(
            group,
            Calibration.of(view, reference(group), requireNonNull(drill.get(group)).seconds()));
      }
    }
    return calibrations;
  }

  /**
   * Holds a group at its measured rate if the simulation does not reproduce the cap that it ran
   * under, as with disk protection. Returns whether there was such a group.
   */
  private boolean holdUnexplainedCaps(Map<String, SimulatedRecovery> drill) {
    List<DrainFit> unexplained =
        fits.values().stream()
            .filter(fit ->
                fit.rateBottleneck() == Bottleneck.GUARD
                    && !requireNonNull(drill.get(fit.group())).throttled())
            .toList();
    unexplained.forEach(fit -> heldAt.put(fit.group(), fit.rate()));
    return !unexplained.isEmpty();
  }

  /** Simulates a scenario for at most a time, without the calibration. */
  Map<String, SimulatedRecovery> simulate(
      ForecastScenario scenario, SpeedEstimate estimate, Duration limit) {
    Map<String, Double> backlogs = new LinkedHashMap<>();
    Map<String, SimulatedCluster.Consumers> groups = new HashMap<>();
    for (String group : view.groups()) {
      backlogs.put(group, backlog(scenario, group));
      groups.put(group, consumers(group, scenario, estimate));
    }
    return simulator().run(scenario, backlogs, groups, heldAt, estimate, limit);
  }

  private SimulatedCluster.Consumers consumers(
      String group, ForecastScenario scenario, SpeedEstimate estimate) {
    double misfit = calibrations().getOrDefault(group, Calibration.NONE).misfit();
    DrainFit fit = fits.get(group);
    if (fit == null) {
      return SimulatedCluster.Consumers.draining(Long.MAX_VALUE);
    }
    Integer count = scenario.consumers().get(group);
    List<Double> shares =
        count == null || count == view.consumers(group)
            ? fit.consumerShares()
            : fit.distribution().sharesAfterRebalance(count);
    double diskCost =
        estimate == SpeedEstimate.SLOW
            ? fit.rates().uncapped()
                * brokerCache
                    .map(cache -> cache.maxSecondsPerMessage(scenario.backlog()))
                    .orElse(0.0)
            : 0;
    return fit.toConsumers(
        shares,
        estimate,
        drained -> 1 / (1 / fit.curve().factor(estimate, drained, misfit) + diskCost));
  }
}
