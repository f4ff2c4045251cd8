package io.lagdrill.engine;

import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The load curve and the time limits that the drill file gives one phase, before any guard acts.
 * Times are seconds on the phase's clock, and rates are messages a second.
 *
 * <p>The curve starts from the rate that the previous phase ended at, {@code fromRate}. A taper
 * cuts that rate and holds it, a ramp then moves in a straight line to the final rate, and the
 * final rate lasts to the end of the phase.
 */
public final class PhaseSchedule {
  /** An order lasts one tick, so it is computed for the middle of that tick. */
  public static final double HALF_TICK = 0.5;

  /** Under live traffic, a group needs this many seconds to show that it has caught up. */
  public static final double CATCH_UP_CONFIRMATION_SECONDS = 5;

  private static final double MIN_TIMEOUT_SECONDS = 10;

  private final Drill drill;
  private final Phase phase;
  private final Map<String, Double> shares;
  private final double finalRate;
  private final Phase.@Nullable Taper taper;

  public PhaseSchedule(Drill drill, Phase phase) {
    this.drill = drill;
    this.phase = phase;
    shares = Collections.unmodifiableMap(drill.workload().shares(phase.shares()));
    finalRate = drill.workload().perSecond(phase.rate(), shares);
    taper = phase instanceof Phase.Recovery recovery ? recovery.taper() : null;
  }

  public static PhaseSchedule of(Drill drill, PhaseState state) {
    return new PhaseSchedule(drill, drill.phases().get(state.index()));
  }

  public Drill drill() {
    return drill;
  }

  public Phase phase() {
    return phase;
  }

  /** Returns each topic's share of the phase's messages. */
  public Map<String, Double> shares() {
    return shares;
  }

  /** Returns the rate after the taper and the ramp, which is infinite for {@code max}. */
  public double finalRate() {
    return finalRate;
  }

  /** Returns the time at which the taper ends and the ramp begins. */
  public double rampStart() {
    return taper == null ? 0 : Seconds.of(taper.length());
  }

  /** Returns the time from which the final rate applies. */
  public double rampEnd() {
    return rampStart() + Seconds.of(phase.ramp());
  }

  /** Returns the rate for the tick that begins at {@code clock}. */
  public double rate(double clock, double fromRate) {
    return rateAt(clock + HALF_TICK, fromRate);
  }

  /** Returns whether the tick that begins at {@code clock} runs at the final rate. */
  public boolean atFinalRate(double clock) {
    return clock + HALF_TICK >= rampEnd();
  }

  private double rateAt(double time, double fromRate) {
    if (time >= rampEnd()) {
      return finalRate;
    }
    double from = taper == null ? fromRate : fromRate * (1 - taper.by().value());
    if (time < rampStart()) {
      return from;
    }
    // A line cannot reach `max`, so such a ramp climbs to twice the normal traffic.
    double to =
        Double.isFinite(finalRate)
            ? finalRate
            : Math.max(from, 2 * AssumedRates.slowLoad(drill.workload(), finalRate));
    return from + (to - from) * (time - rampStart()) / Seconds.of(phase.ramp());
  }

  /** Returns the messages that are scheduled up to {@code clock}, or infinity for {@code max}. */
  public double messagesDue(double clock, double fromRate) {
    if (Double.isInfinite(finalRate)) {
      return finalRate;
    }
    double tapered = Math.min(clock, rampStart());
    double ramped = Math.min(clock, rampEnd());
    return tapered * rateAt(0, fromRate)
        + (ramped - tapered) * rateAt((tapered + ramped) / 2, fromRate)
        + (clock - ramped) * finalRate;
  }

  /** Returns the phase's {@code for}, or infinity if it has none. */
  public double lengthSeconds() {
    Duration length = phase.length();
    return length == null ? Double.POSITIVE_INFINITY : Seconds.of(length);
  }

  /** Returns the time after which the engine gives the phase up. */
  public double timeoutSeconds() {
    if (phase.timeout() != null) {
      return Seconds.of(phase.timeout());
    }
    if (phase instanceof Phase.Recovery recovery) {
      // A group that catches up just within a short budget still needs time to show it.
      double budget = Seconds.of(recovery.budget());
      return Math.max(2 * budget, finalRate > 0 ? budget + CATCH_UP_CONFIRMATION_SECONDS + 1 : 0);
    }
    return Math.max(MIN_TIMEOUT_SECONDS, 3 * Math.min(lengthSeconds(), backlogAllowance()));
  }

  /** Returns the groups whose lag can end a backlog. */
  public List<String> watchedGroups() {
    if (!(phase instanceof Phase.Backlog backlog)) {
      return List.copyOf(drill.groups().keySet());
    }
    return backlog.group() != null
        ? List.of(backlog.group())
        : drill.groups().keySet().stream().filter(name -> !drill.keepsUp(backlog, name)).toList();
  }

  /**
   * Returns the time that a backlog is allowed for reaching its lag from zero on a slow cluster.
   * This is a safety limit and no forecast: it depends on the drill file alone, so a resumed run
   * gets the same limit.
   */
  private double backlogAllowance() {
    if (!(phase instanceof Phase.Backlog backlog) || backlog.until() == null) {
      return Double.POSITIVE_INFINITY;
    }
    double load = AssumedRates.slowLoad(drill.workload(), finalRate);
    double growth = 0;
    for (String group : watchedGroups()) {
      double inflow = load * drill.shareOf(group, shares);
      double limit =
          backlog.consumers().of(group).running()
              ? Math.min(
                  GroupSettings.perSecond(drill, group, backlog.consumers().of(group).rate()),
                  GroupSettings.of(drill, group).maxRate())
              : 0;
      growth = Math.max(growth, inflow - AssumedRates.drainInBacklog(limit, inflow));
    }
    return Seconds.of(phase.ramp()) / 2 + (growth > 0 ? backlog.until().value() / growth : 0);
  }
}
