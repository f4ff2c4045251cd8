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

  private final Map<SpeedEstimate, Map<String, Double>> ages = new EnumMap<>(SpeedEstimate.class);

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

  /** Data loss outranks lateness. Of the two ways to lose data, the one that comes first counts. */
  private Optional<Limit> broken(SpeedEstimate estimate) {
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
    if (Double.isFinite(firstLoss)) {
      return Optional.of(Limit.RETENTION);
    }
    return model.seconds(model.measuredGroups(), scenario, estimate) > budgetSeconds
        ? Optional.of(Limit.BUDGET)
        : Optional.empty();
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
    double age =
        topics().stream().mapToDouble(topic -> oldestUnread(estimate, topic)).max().orElse(0);
    return topics().stream()
        .mapToDouble(topic -> trafficOf(topic) * Math.min(age, retentionSeconds(topic)))
        .sum();
  }

  private double lost(SpeedEstimate estimate) {
    return topics().stream().mapToDouble(topic -> lost(estimate, topic)).sum();
  }

  private double lost(SpeedEstimate estimate, String topic) {
    double excess = oldestUnread(estimate, topic) - retentionSeconds(topic);
    return excess > 0 && Double.isFinite(traffic) ? Math.rint(excess * trafficOf(topic)) : 0;
  }

  private double oldestUnread(SpeedEstimate estimate, String topic) {
    return ages.computeIfAbsent(estimate, this::agesByGroup).entrySet().stream()
        .filter(group -> drill.topicsOf(group.getKey()).contains(topic))
        .mapToDouble(Map.Entry::getValue)
        .max()
        .orElse(0);
  }

  /**
   * Returns the greatest age that a message reaches before each group reads it. That is the age of
   * the first message when the drain begins, or of a later one if the group is slower than the
   * traffic was. A group that never catches up is followed to the end of the budget.
   */
  private Map<String, Double> agesByGroup(SpeedEstimate estimate) {
    Map<String, Double> byGroup = new HashMap<>();
    Map<String, SimulatedRecovery> untilBudget = Map.of();
    for (String group : model.view().groups()) {
      double backlog = model.backlog(scenario, group);
      double built = traffic * drill.shareOf(group, drill.workload().shares());
      double age = backlog / built;
      if (model.fit(group).isPresent()) {
        SimulatedRecovery recovery = model.recovery(scenario, estimate, group);
        if (Double.isFinite(recovery.seconds())) {
          age =
              Math.max(
                  recovery.peakLag() / built,
                  recovery.seconds() * backlog / Math.max(1, recovery.drained()));
        } else {
          untilBudget =
              untilBudget.isEmpty()
                  ? model.simulate(scenario, estimate, Seconds.duration(budgetSeconds))
                  : untilBudget;
          age = requireNonNull(untilBudget.get(group)).peakLag() / built;
        }
      }
      byGroup.put(group, Double.isFinite(age) ? age : 0);
    }
    return byGroup;
  }
}
