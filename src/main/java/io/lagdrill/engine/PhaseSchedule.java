package io.lagdrill.engine;

import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The load and the time limit that the drill file gives one phase, before any guard. */
public record PhaseSchedule(Drill drill, Phase phase) {
  /** An order lasts a tick, so it is worked out for the middle of that tick. */
  static final double HALF_TICK = 0.5;

  private static final double SHORTEST_TIMEOUT = 10;

  /** Stands in for `max` where a length has to be planned. */
  private static final double MODEST_RATE = 1000;

  public static PhaseSchedule of(Drill drill, PhaseState record) {
    return new PhaseSchedule(drill, drill.phases().get(record.index()));
  }

  public Map<String, Double> shares() {
    return drill.workload().shares(phase.shares());
  }

  /** Messages a second once taper and ramp are over. */
  public double finalRate() {
    return drill.workload().perSecond(phase.rate(), shares());
  }

  /** Messages a second for the tick that begins at a time of the phase's clock. */
  double rate(double clock, double fromRate) {
    double at = clock + HALF_TICK;
    double from = fromRate;
    if (phase instanceof Phase.Recovery recovery && recovery.taper() != null) {
      from *= 1 - recovery.taper().by().value();
      at -= Seconds.of(recovery.taper().length());
      if (at < 0) {
        return from;
      }
    }
    double ramp = Seconds.of(phase.ramp());
    if (at >= ramp) {
      return finalRate();
    }
    double to = Double.isFinite(finalRate()) ? finalRate() : Math.max(from, 2 * normalRate());
    return from + (to - from) * at / ramp;
  }

  /** The messages that fall due in so many seconds of a phase with no taper; infinite at `max`. */
  public double due(double clock, double fromRate) {
    double ramp = Seconds.of(phase.ramp());
    double rising = Math.min(clock, ramp);
    double held = finalRate() * (clock - rising);
    return rising == 0
        ? held
        : held + rising * (fromRate + (finalRate() - fromRate) * rising / ramp / 2);
  }

  /** Whether the tick that begins at a time of the phase's clock runs at the final rate. */
  boolean atFinalRate(double clock) {
    double taper =
        phase instanceof Phase.Recovery recovery && recovery.taper() != null
            ? Seconds.of(recovery.taper().length())
            : 0;
    return clock + HALF_TICK >= taper + Seconds.of(phase.ramp());
  }

  /** Its `for`, infinite if it has none. */
  public double length() {
    Duration length = phase.length();
    return length == null ? Double.POSITIVE_INFINITY : Seconds.of(length);
  }

  /** Seconds after which it is given up. */
  public double timeout() {
    if (phase.timeout() != null) {
      return Seconds.of(phase.timeout());
    }
    if (phase instanceof Phase.Recovery recovery) {
      // Under live traffic, a group that is just within a short budget still needs 5 s to show it.
      double budget = Seconds.of(recovery.budget());
      return Math.max(2 * budget, finalRate() > 0 ? budget + 6 : 0);
    }
    return Math.max(SHORTEST_TIMEOUT, 3 * Math.min(length(), timeToBuild()));
  }

  /** The groups whose lag can end a backlog. */
  List<String> watchedGroups() {
    return phase instanceof Phase.Backlog backlog && backlog.group() != null
        ? List.of(backlog.group())
        : List.copyOf(drill.groups().keySet());
  }

  private double timeToBuild() {
    if (!(phase instanceof Phase.Backlog backlog) || backlog.until() == null) {
      return Double.POSITIVE_INFINITY;
    }
    double rate = Double.isFinite(finalRate()) ? finalRate() : normalRate();
    double fastest = 0;
    for (String group : watchedGroups()) {
      double inflow = rate * drill.shareOf(group, shares());
      double drain =
          backlog.consumers().activity() == ConsumerActivity.RUNNING
              ? Math.min(
                  GroupSettings.perSecond(drill, group, backlog.consumers().rate()),
                  GroupSettings.of(drill, group).maxRate())
              : 0;
      // Consumers with no limit under the inflow are taken to manage half of it.
      fastest = Math.max(fastest, drain < inflow ? inflow - drain : inflow / 2);
    }
    return Seconds.of(phase.ramp()) / 2 + (fastest > 0 ? backlog.until().value() / fastest : 0);
  }

  private double normalRate() {
    double normal = drill.workload().normalPerSecond();
    return Double.isFinite(normal) ? normal : MODEST_RATE;
  }
}
