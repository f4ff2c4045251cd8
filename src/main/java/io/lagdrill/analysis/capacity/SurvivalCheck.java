package io.lagdrill.analysis.capacity;

import static java.util.Objects.requireNonNull;

import io.lagdrill.analysis.capacity.Assumption.MissingData;
import io.lagdrill.analysis.capacity.Survival.Limit;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Drill;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Holds a scenario against retention, the brokers' disks and the budget. It fails if even the fast
 * end of the range breaks one, and survives if the slow end breaks none and all could be checked.
 */
final class SurvivalCheck {
  private final RecoveryModel model;
  private final ForecastScenario scenario;
  private final double budgetSeconds;
  private final Drill drill;
  private final StorageLimits storage;
  private final CapacityFigure disk;

  /** The messages a second, of all topics, that built the backlog. */
  private final double traffic;

  private final Map<SpeedEstimate, Map<String, Ages>> ages = new EnumMap<>(SpeedEstimate.class);

  /**
   * How old a group's unread messages get.
   *
   * @param peak the seconds of traffic in its highest lag
   * @param last the time until it has read the backlog's last message
   * @param drainShare its drain rate as a share of the traffic that built the backlog
   */
  private record Ages(double peak, double last, double drainShare) {
    /**
     * Returns the seconds of traffic that a retention deletes. While the drain is slower than the
     * traffic was, only what it cannot read in time is lost.
     */
    double beyond(double retention) {
      return Math.max(0, Math.max(peak - retention, (last - retention) * Math.min(1, drainShare)));
    }
  }

  SurvivalCheck(RecoveryModel model, ForecastScenario scenario, double budgetSeconds) {
    this.model = model;
    this.scenario = scenario;
    this.budgetSeconds = budgetSeconds;
    drill = model.view().drill();
    storage = new StorageLimits(model.view());
    disk = storage.disk();
    traffic = ForecastScenario.outageTraffic(drill, scenario.rate());
  }

  Survival result() {
    List<MissingData> unchecked = new ArrayList<>();
    if (!Double.isFinite(traffic)) {
      unchecked.add(MissingData.WORKLOAD_RATE_IS_MAX);
    } else if (!topics().stream().allMatch(storage::knowsRetention)) {
      unchecked.add(MissingData.RETENTION_UNKNOWN);
    }
    double lost = lost(SpeedEstimate.EXPECTED);
    double messagesLost = lost > 0 || unchecked.isEmpty() ? lost : Double.NaN;
    if (!disk.isKnown()) {
      unchecked.add(MissingData.DISK_UNKNOWN);
    }
    model.view().groups().stream()
        .filter(this::mayBeLateUnseen)
        .map(model::whyNotMeasured)
        .distinct()
        .forEach(unchecked::add);

    Optional<Limit> atWorst = broken(SpeedEstimate.SLOW);
    Boolean survives = null;
    if (broken(SpeedEstimate.FAST).isPresent()) {
      survives = false;
    } else if (atWorst.isEmpty() && unchecked.isEmpty()) {
      survives = true;
    }
    Assumption.Retention retention =
        topics().stream()
            .filter(topic -> lost(SpeedEstimate.SLOW, topic) > 0)
            .max(Comparator.comparingDouble(topic -> lost(SpeedEstimate.SLOW, topic)))
            .map(topic -> new Assumption.Retention(topic, retentionSeconds(topic)))
            .orElse(null);
    return new Survival(
        survives,
        broken(SpeedEstimate.EXPECTED).or(() -> atWorst).orElse(null),
        loss(SpeedEstimate.EXPECTED).or(() -> loss(SpeedEstimate.SLOW)).orElse(null),
        loss(SpeedEstimate.FAST).isPresent(),
        messagesLost,
        retention,
        disk,
        unchecked);
  }

  /** A group that was too fast to measure has a lower bound on its rate, which may be enough. */
  private boolean mayBeLateUnseen(String group) {
    return model.fit(group).isEmpty()
        && model.backlog(scenario, group) > 0
        && (!model.hasRate(group)
            || model.seconds(List.of(group), scenario, SpeedEstimate.SLOW) > budgetSeconds);
  }

  /** Data loss outranks lateness. */
  private Optional<Limit> broken(SpeedEstimate estimate) {
    boolean late = model.seconds(model.measuredGroups(), scenario, estimate) > budgetSeconds;
    return loss(estimate).or(() -> late ? Optional.of(Limit.BUDGET) : Optional.empty());
  }

  /** Of the two ways to lose data, the one that comes first counts. */
  private Optional<Limit> loss(SpeedEstimate estimate) {
    boolean fillsDisk =
        held(estimate) > (estimate == SpeedEstimate.SLOW ? disk.low() : disk.value());
    double firstLoss =
        topics().stream()
            .filter(topic -> lost(estimate, topic) > 0)
            .mapToDouble(this::retentionSeconds)
            .min()
            .orElse(Double.POSITIVE_INFINITY);
    if (fillsDisk && !(firstLoss < disk.value() / traffic)) {
      return Optional.of(Limit.DISK);
    }
    return Double.isFinite(firstLoss) ? Optional.of(Limit.RETENTION) : Optional.empty();
  }

  private List<String> topics() {
    return drill.workload().topicNames();
  }

  private double retentionSeconds(String topic) {
    return storage.retentionSeconds(topic, traffic);
  }

  private double trafficOf(String topic) {
    return traffic * drill.workload().shares().getOrDefault(topic, 0.0);
  }

  /** Returns the messages of all topics that the brokers must hold at the worst moment. */
  private double held(SpeedEstimate estimate) {
    if (!Double.isFinite(traffic) || traffic == 0) {
      return scenario.backlog() / ForecastScenario.largestShare(drill);
    }
    // The brokers keep the messages of a topic whose groups are not behind, too.
    double age = ages(estimate).values().stream().mapToDouble(Ages::peak).max().orElse(0);
    return topics().stream()
        .mapToDouble(topic -> trafficOf(topic) * Math.min(age, retentionSeconds(topic)))
        .sum();
  }

  private double lost(SpeedEstimate estimate) {
    return topics().stream().mapToDouble(topic -> lost(estimate, topic)).sum();
  }

  private double lost(SpeedEstimate estimate, String topic) {
    double retention = retentionSeconds(topic);
    double seconds =
        ages(estimate).entrySet().stream()
            .filter(group -> drill.topicsOf(group.getKey()).contains(topic))
            .mapToDouble(group -> group.getValue().beyond(retention))
            .max()
            .orElse(0);
    return seconds > 0 && Double.isFinite(traffic) ? Math.rint(seconds * trafficOf(topic)) : 0;
  }

  private Map<String, Ages> ages(SpeedEstimate estimate) {
    return ages.computeIfAbsent(estimate, this::simulateAges);
  }

  /**
   * A group that never catches up is followed to the end of the budget. One that was not measured
   * keeps the age of its backlog.
   */
  private Map<String, Ages> simulateAges(SpeedEstimate estimate) {
    Map<String, Ages> byGroup = new HashMap<>();
    Map<String, SimulatedRecovery> untilBudget = Map.of();
    for (String group : model.view().groups()) {
      double backlog = model.backlog(scenario, group);
      double built = traffic * drill.shareOf(group, drill.workload().shares());
      Ages own = new Ages(backlog / built, 0, 1);
      if (model.fit(group).isPresent()) {
        SimulatedRecovery recovery = model.recovery(scenario, estimate, group);
        if (Double.isInfinite(recovery.seconds())) {
          untilBudget =
              untilBudget.isEmpty()
                  ? model.simulate(scenario, estimate, Seconds.duration(budgetSeconds))
                  : untilBudget;
          own = new Ages(requireNonNull(untilBudget.get(group)).peakLag() / built, 0, 1);
        } else if (recovery.seconds() > 0 && backlog > 0) {
          double rate = recovery.drained() / recovery.seconds();
          own = new Ages(recovery.peakLag() / built, backlog / rate, rate / built);
        }
      }
      if (built > 0) {
        byGroup.put(group, own);
      }
    }
    return byGroup;
  }
}
