package io.lagdrill.plan;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.ColdStart;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.Workload;
import io.lagdrill.engine.AssumedRates;
import io.lagdrill.engine.GroupSettings;
import io.lagdrill.engine.PhaseSchedule;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.simulation.FastForward;
import io.lagdrill.engine.simulation.SimulatedCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * Estimates each phase's length, messages and lag, by running the engine on a simulated cluster
 * with the {@link AssumedRates}. The estimate leaves out guards, faults and a recovery's steps.
 */
final class PhaseEstimator {
  /** Replaces a timeout that the estimate ignores. It is about 30 years. */
  private static final Duration NO_TIMEOUT = Duration.ofSeconds(1_000_000_000);

  /** The length of a search depends on its answer. Most take no longer than this. */
  private static final Duration USUAL_SEARCH = Duration.ofMinutes(5);

  /**
   * The estimate for one phase.
   *
   * @param rate messages a second after the taper and the ramp, with a figure assumed for {@code
   *     max}
   * @param lags each group's lag at the start or the end of the phase, whichever is higher
   */
  record PhaseEstimate(
      PhaseSchedule schedule,
      double rate,
      double seconds,
      double messages,
      Map<String, Long> lags) {
    Phase phase() {
      return schedule.phase();
    }

    Map<String, Double> shares() {
      return schedule.shares();
    }

    /** Returns whether the phase runs at {@code max}, so that its rate is an assumption. */
    boolean assumed() {
      return Double.isInfinite(schedule.finalRate());
    }

    long peakLag() {
      return Collections.max(lags.values());
    }

    /** Returns the length of the phase if a recovery takes its whole budget. */
    double budgetSeconds() {
      return phase() instanceof Phase.Recovery recovery
          ? Math.max(seconds, Seconds.of(recovery.budget()))
          : seconds;
    }
  }

  private final Drill drill;
  private final Map<String, Long> existingMessages;
  private final PlanFindings findings;
  private final Map<String, Double> drainLimits = new LinkedHashMap<>();
  private final Map<String, Double> normalInflows = new HashMap<>();
  private final List<PhaseEstimate> phases = new ArrayList<>();

  /** Runs the estimate. {@code existingMessages} is what each topic holds before the drill. */
  PhaseEstimator(Drill drill, Map<String, Long> existingMessages, PlanFindings findings) {
    this.drill = drill;
    this.existingMessages = existingMessages;
    this.findings = findings;
    Workload workload = drill.workload();
    Map<String, Double> shares = workload.shares();
    double normalLoad = AssumedRates.typicalLoad(workload, workload.normalPerSecond(), shares);
    Map<String, Long> lags = new HashMap<>();
    for (String group : drill.groups().keySet()) {
      drainLimits.put(group, drainLimit(group));
      normalInflows.put(group, normalLoad * drill.shareOf(group, shares));
      lags.put(group, drill.topicsOf(group).stream().mapToLong(this::existingMessagesIn).sum());
    }
    List<PhaseSchedule> schedules =
        drill.phases().stream().map(phase -> new PhaseSchedule(drill, phase)).toList();
    FastForward run =
        FastForward.start(
            drill, schedules.stream().map(PhaseEstimator::asSimulated).toList(), lags);
    schedules.forEach(schedule -> phases.add(estimate(schedule, run)));
  }

  List<PhaseEstimate> phases() {
    return phases;
  }

  double sum(ToDoubleFunction<PhaseEstimate> figure) {
    return phases.stream().mapToDouble(figure).sum();
  }

  long existingMessagesIn(String topic) {
    return existingMessages.getOrDefault(topic, 0L);
  }

  double messagesOf(String topic) {
    return sum(estimate -> estimate.messages * estimate.shares().getOrDefault(topic, 0.0));
  }

  /** Returns a topic's rate, averaged over its messages rather than over time. */
  double usualRateOf(String topic) {
    double weighted =
        sum(estimate ->
            estimate.messages
                * estimate.rate
                * Math.pow(estimate.shares().getOrDefault(topic, 0.0), 2));
    return weighted / Math.max(1, messagesOf(topic));
  }

  /**
   * Returns the phase as it is simulated. A recovery loses its steps and its timeout, which would
   * end the drill. A backlog at {@code max} loses its timeout, because the cluster may be faster
   * than assumed.
   */
  private static Phase asSimulated(PhaseSchedule schedule) {
    if (schedule.phase() instanceof Phase.Recovery phase) {
      return new Phase.Recovery(
          phase.name(),
          phase.rate(),
          phase.ramp(),
          phase.shares(),
          NO_TIMEOUT,
          phase.budget(),
          phase.taper(),
          List.of(),
          ColdStart.OFF);
    }
    if (schedule.phase() instanceof Phase.Search phase) {
      return new Phase.Steady(
          phase.name(), phase.rate(), phase.ramp(), phase.shares(), null, USUAL_SEARCH);
    }
    if (schedule.phase() instanceof Phase.Backlog phase) {
      // With many groups, the default timeout and the consumers' rate are costly to resolve at
      // every
      // tick. The timeout is resolved here, and the rate is a limit of the simulated cluster.
      Duration timeout =
          Double.isInfinite(schedule.finalRate())
              ? NO_TIMEOUT
              : Seconds.duration(schedule.timeoutSeconds());
      return new Phase.Backlog(
          phase.name(),
          phase.rate(),
          phase.ramp(),
          phase.shares(),
          timeout,
          phase.length(),
          phase.until(),
          phase.group(),
          phase.consumers().withoutRates());
    }
    return schedule.phase();
  }

  private PhaseEstimate estimate(PhaseSchedule schedule, FastForward run) {
    double load =
        AssumedRates.typicalLoad(drill.workload(), schedule.finalRate(), schedule.shares());
    SimulatedCluster cluster = assumedCluster(schedule, load);
    Map<String, Long> lags = new HashMap<>(run.lags());
    PhaseState result;
    if (schedule.phase() instanceof Phase.Recovery recovery) {
      double budget = Seconds.of(recovery.budget());
      // A recovery that overruns is cut off at its budget, so that the later phases are counted.
      result =
          run.finishPhase(
              cluster,
              load == 0
                  ? budget
                  : Math.max(budget, schedule.rampEnd())
                      + PhaseSchedule.CATCH_UP_CONFIRMATION_SECONDS);
      double messages = schedule.messagesDue(budget, result.fromRate());
      checkDrainLimits(
          schedule, budget, lags, Double.isFinite(messages) ? messages : load * budget);
    } else {
      result = run.finishPhase(cluster);
      run.lags().forEach((group, lag) -> lags.merge(group, lag, Math::max));
    }
    if (result.outcome() == PhaseState.Outcome.TIMED_OUT
        && schedule.phase() instanceof Phase.Backlog backlog
        && backlog.until() != null) {
      findings.warn(
          "%s times out after %s, before its lag can reach %s",
          backlog.name(),
          HumanFormat.seconds(result.clock()),
          HumanFormat.count((double) backlog.until().value()));
    }
    return new PhaseEstimate(schedule, load, result.clock(), (double) result.produced(), lags);
  }

  /** Returns the cluster that is assumed for one phase, given the phase's final load. */
  private SimulatedCluster assumedCluster(PhaseSchedule schedule, double load) {
    Map<String, Double> drainRates = new HashMap<>();
    drainLimits.forEach((group, limit) -> {
      double inflow = load * drill.shareOf(group, schedule.shares());
      drainRates.put(
          group,
          schedule.phase() instanceof Phase.Backlog backlog
              ? drainInBacklog(backlog, group, limit, inflow)
              : AssumedRates.drain(
                  limit, Math.max(inflow, normalInflows.getOrDefault(group, 0.0))));
    });
    return SimulatedCluster.ofRates(
        Double.isInfinite(schedule.finalRate()) ? load : Double.POSITIVE_INFINITY,
        drainRates,
        drill.workload().writtenPerCommitted());
  }

  private double drainInBacklog(Phase.Backlog backlog, String group, double limit, double inflow) {
    if (drill.keepsUp(backlog, group)) {
      return AssumedRates.drain(limit, inflow);
    }
    return backlog.consumers().of(group).running()
        ? AssumedRates.drainInBacklog(
            Math.min(
                limit, GroupSettings.perSecond(drill, group, backlog.consumers().of(group).rate())),
            inflow)
        : 0;
  }

  /** Returns the most that a group's {@code work} and {@code max_rate} let it drain. */
  private double drainLimit(String name) {
    Group group = drill.group(name);
    double workLimit =
        Math.min(group.consumers(), drill.partitionsOf(name)) / Seconds.of(group.work());
    return Math.min(
        workLimit,
        GroupSettings.perSecond(drill, name, requireNonNullElse(group.maxRate(), Rate.MAX)));
  }

  /** Warns of each group whose own limit keeps it from reading its lag and the new messages. */
  private void checkDrainLimits(
      PhaseSchedule recovery, double budget, Map<String, Long> lags, double newMessages) {
    drainLimits.forEach((group, limit) -> {
      double toRead =
          lags.getOrDefault(group, 0L) + drill.shareOf(group, recovery.shares()) * newMessages;
      if (limit * budget < toRead) {
        findings.warn(
            "%s cannot meet the budget of %s in %s: it has %s messages to read, and its"
                + " max_rate or work allows %s",
            group,
            HumanFormat.seconds(budget),
            recovery.phase().name(),
            HumanFormat.count(toRead),
            HumanFormat.rate(limit));
      }
    });
  }
}
