package io.lagdrill.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.Count;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.GroupSettings;
import io.lagdrill.engine.PhaseSchedule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;

/**
 * How a drill is likely to go if no guard steps in: each phase's length, messages and lag. Two
 * things cannot be known beforehand and are assumed: how fast {@code max} is, and how fast a group
 * with no limit drains.
 */
final class PhaseEstimator {
  private static final double MAX_BYTES_PER_SECOND = 100.0 * Bytes.MB;
  private static final double MAX_MESSAGES_PER_SECOND = 200_000;

  /** A group with no limit is taken to drain this many times its share of normal traffic. */
  private static final double BRISK = 3;

  /** Under live traffic, a group has to show for this long that it has caught up. */
  private static final double PROOF_SECONDS = 5;

  /**
   * One phase.
   *
   * @param lags each group's at its highest
   */
  record PhaseEstimate(
      PhaseSchedule schedule,
      Map<String, Double> shares,
      double rate,
      double seconds,
      double messages,
      Map<String, Double> lags) {
    Phase phase() {
      return schedule.phase();
    }

    boolean assumed() {
      return Double.isInfinite(schedule.finalRate());
    }

    double peakLag() {
      return Collections.max(lags.values());
    }

    double budgetSeconds() {
      return phase() instanceof Phase.Recovery recovery ? Seconds.of(recovery.budget()) : seconds;
    }
  }

  /** A rate that is held for a while, then moves in a straight line to another. */
  private record Load(double from, double held, double ramp, double to) {
    double sent(double seconds) {
      double after = Math.max(0, seconds - held);
      double ramping = Math.min(after, ramp);
      double gained = ramp == 0 ? 0 : (to - from) * ramping * ramping / (2 * ramp);
      return from * (Math.min(seconds, held) + ramping) + gained + to * (after - ramping);
    }
  }

  private final Drill drill;
  private final Map<String, Long> kept;
  private final PlanFindings findings;
  private final Map<String, Double> lags = new LinkedHashMap<>();
  private final List<PhaseEstimate> phases = new ArrayList<>();

  /** {@code kept} has the messages that are in each topic before the drill begins. */
  PhaseEstimator(Drill drill, Map<String, Long> kept, PlanFindings findings) {
    this.kept = kept;
    this.drill = drill;
    this.findings = findings;
    drill
        .groups()
        .keySet()
        .forEach(
            group ->
                lags.put(group, drill.topicsOf(group).stream().mapToDouble(this::keptIn).sum()));
    drill.phases().forEach(phase -> phases.add(estimate(new PhaseSchedule(drill, phase))));
  }

  List<PhaseEstimate> phases() {
    return phases;
  }

  double sum(ToDoubleFunction<PhaseEstimate> figure) {
    return phases.stream().mapToDouble(figure).sum();
  }

  double keptIn(String topic) {
    return (double) kept.getOrDefault(topic, 0L);
  }

  double messagesOf(String topic) {
    return sum(estimate -> estimate.messages * estimate.shares.getOrDefault(topic, 0.0));
  }

  /** The rate at which the typical message of a topic is sent. */
  double usualRateOf(String topic) {
    double weighted =
        sum(
            estimate ->
                estimate.messages
                    * estimate.rate
                    * Math.pow(estimate.shares.getOrDefault(topic, 0.0), 2));
    return weighted / Math.max(1, messagesOf(topic));
  }

  private PhaseEstimate estimate(PhaseSchedule schedule) {
    Phase phase = schedule.phase();
    Map<String, Double> shares = schedule.shares();
    double to = finite(schedule.finalRate(), shares);
    double from = phases.isEmpty() ? 0 : phases.get(phases.size() - 1).rate;
    Phase.Taper taper = phase instanceof Phase.Recovery recovery ? recovery.taper() : null;
    Load load =
        taper == null
            ? new Load(from, 0, Seconds.of(phase.ramp()), to)
            : new Load(
                from * (1 - taper.by().value()),
                Seconds.of(taper.length()),
                Seconds.of(phase.ramp()),
                to);
    Map<String, DoubleUnaryOperator> lagAt = new LinkedHashMap<>();
    lags.forEach(
        (group, lag) -> {
          double share = drill.shareOf(group, shares);
          double drain = drain(phase, group, to * share);
          // Lag counts offsets, and aborted messages take those too.
          double offsets = drill.workload().writtenPerCommitted();
          lagAt.put(group, at -> lag + offsets * (share * load.sent(at) - drain * at));
        });
    double seconds = schedule.length();
    if (phase instanceof Phase.Backlog backlog) {
      seconds = building(schedule, backlog, lagAt);
    } else if (phase instanceof Phase.Recovery recovery) {
      double budget = Seconds.of(recovery.budget());
      checkLimits(recovery, load, shares);
      seconds =
          first(at -> lagAt.values().stream().allMatch(lag -> lag.applyAsDouble(at) <= 0), budget);
      seconds = to == 0 ? seconds : Math.max(seconds, load.held + load.ramp) + PROOF_SECONDS;
    }
    Map<String, Double> peaks = new LinkedHashMap<>();
    for (Map.Entry<String, DoubleUnaryOperator> lag : lagAt.entrySet()) {
      double end =
          phase instanceof Phase.Recovery ? 0 : Math.max(0, lag.getValue().applyAsDouble(seconds));
      peaks.put(lag.getKey(), Math.max(end, requireNonNull(lags.put(lag.getKey(), end))));
    }
    return new PhaseEstimate(schedule, shares, to, seconds, load.sent(seconds), peaks);
  }

  private double building(
      PhaseSchedule schedule, Phase.Backlog backlog, Map<String, DoubleUnaryOperator> lagAt) {
    Count until = backlog.until();
    if (until == null) {
      return schedule.length();
    }
    List<DoubleUnaryOperator> watched =
        lagAt.entrySet().stream()
            .filter(lag -> backlog.group() == null || lag.getKey().equals(backlog.group()))
            .map(Map.Entry::getValue)
            .toList();
    DoublePredicate reached =
        at -> watched.stream().anyMatch(lag -> lag.applyAsDouble(at) >= until.value());
    boolean guessed = Double.isInfinite(schedule.finalRate());
    double limit = Math.min(schedule.length(), guessed ? 1e9 : schedule.timeout());
    if (!reached.test(limit) && limit < schedule.length()) {
      findings.warn(
          "%s times out after %s, before its lag can reach %s",
          backlog.name(), HumanFormat.seconds(limit), HumanFormat.count((double) until.value()));
    }
    return first(reached, limit);
  }

  private void checkLimits(Phase.Recovery recovery, Load load, Map<String, Double> shares) {
    double budget = Seconds.of(recovery.budget());
    lags.forEach(
        (group, lag) -> {
          double due = lag + drill.shareOf(group, shares) * load.sent(budget);
          if (limit(group) * budget < due) {
            findings.warn(
                "%s cannot meet the budget of %s in %s: it has %s messages to read, and its"
                    + " max_rate or work allows %s",
                group,
                HumanFormat.seconds(budget),
                recovery.name(),
                HumanFormat.count(due),
                HumanFormat.rate(limit(group)));
          }
        });
  }

  /** Messages a second that a group drains in a phase, while it has a lag. */
  private double drain(Phase phase, String group, double inflow) {
    if (phase instanceof Phase.Backlog backlog) {
      if (backlog.consumers().activity() != ConsumerActivity.RUNNING) {
        return 0;
      }
      double limit =
          Math.min(limit(group), GroupSettings.perSecond(drill, group, backlog.consumers().rate()));
      return limit < inflow ? limit : inflow / 2;
    }
    Map<String, Double> shares = drill.workload().shares();
    double normal =
        finite(drill.workload().normalPerSecond(), shares) * drill.shareOf(group, shares);
    return Double.isFinite(limit(group))
        ? limit(group)
        : BRISK * Math.max(1, Math.max(normal, inflow));
  }

  /** The most that the drill itself lets a group drain. */
  private double limit(String name) {
    Group group = drill.group(name);
    double working =
        Math.min(group.consumers(), drill.partitionsOf(name)) / Seconds.of(group.work());
    return Math.min(
        working,
        GroupSettings.perSecond(drill, name, requireNonNullElse(group.maxRate(), Rate.MAX)));
  }

  private double finite(double rate, Map<String, Double> shares) {
    return Double.isFinite(rate)
        ? rate
        : Math.min(
            MAX_MESSAGES_PER_SECOND, MAX_BYTES_PER_SECOND / drill.workload().meanBytes(shares));
  }

  /** The time from which a condition holds, or the limit. */
  private static double first(DoublePredicate holds, double limit) {
    double low = 0;
    double high = limit;
    for (int halving = 0; halving < 60; halving++) {
      double middle = (low + high) / 2;
      if (holds.test(middle)) {
        high = middle;
      } else {
        low = middle;
      }
    }
    return high;
  }
}
