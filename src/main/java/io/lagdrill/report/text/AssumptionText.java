package io.lagdrill.report.text;

import io.lagdrill.analysis.capacity.Assumption;
import io.lagdrill.analysis.capacity.Bottleneck;
import io.lagdrill.analysis.capacity.BrokerCache;
import io.lagdrill.analysis.capacity.DrainFit;
import io.lagdrill.analysis.capacity.IndexGrowth;
import io.lagdrill.analysis.capacity.PartitionRule;
import io.lagdrill.analysis.capacity.RecoveryModel;
import io.lagdrill.analysis.capacity.Slowdown;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.engine.DiskProtection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Explains what capacity figures and forecasts assume, and why a figure is not measured. */
public final class AssumptionText {
  private static final double NOTABLE_SLOWDOWN = 1.05;
  private static final String NOT_DRAINED = "did not drain for 3s at full speed and free of faults";

  private AssumptionText() {}

  /** Describes one figure's assumption. */
  public static String of(Assumption assumption) {
    return switch (assumption) {
      case Assumption.Fixed it -> fixed(it);
      case Assumption.MissingData it -> missingData(it);
      case Assumption.DiskSpace it -> diskSpace(it);
      case Assumption.Retention it -> retention(it);
      case Assumption.ConsumerThroughput it -> consumers(it);
      case Assumption.BrokerThroughput it -> brokers(it);
      case Assumption.DatabaseHeadroom it -> databaseHeadroom(it);
    };
  }

  private static String diskSpace(Assumption.DiskSpace disk) {
    return ("each broker has %s left until its disk is %s full; a message takes %s with its"
            + " replicas, spread evenly over the brokers; the low end assumes no compression")
        .formatted(
            HumanFormat.bytes(disk.bytesPerBroker()),
            HumanFormat.percent(DiskProtection.MAX_DISK_USED),
            HumanFormat.bytes(disk.bytesPerMessage()));
  }

  private static String retention(Assumption.Retention retention) {
    return "topic %s keeps %s of normal traffic, according to its config or the brokers' default"
        .formatted(retention.topic(), HumanFormat.seconds(retention.seconds()));
  }

  private static String databaseHeadroom(Assumption.DatabaseHeadroom database) {
    return "only these groups use the database; the high end keeps it under %s busy"
        .formatted(HumanFormat.percent(database.maxUtilization()));
  }

  private static String fixed(Assumption.Fixed assumption) {
    return switch (assumption) {
      case NONE -> "";
      case SUSTAINED -> "the sustained rate of the recovery; the range is for another run like it";
      case WITHOUT_FAULTS ->
          "the rate in the seconds that no fault affected; the range holds the sustained rate with"
              + " them";
      case GROUPS_SUMMED -> "all groups summed, until the first of them stepped down or caught up";
      case PRODUCERS_STOPPED -> "no traffic, no taper";
      case NORMAL_TRAFFIC -> "normal traffic throughout, no taper";
      case OUTAGE_LIMITED_BY_BUDGET -> "normal traffic throughout; the budget sets the limit";
      case LIMITED_BY_DISK -> "the brokers' disks set the limit, before the budget does";
      case LIMITED_BY_RETENTION -> "retention sets the limit, before the budget does";
      case PARTITIONS_NOT_THE_LIMIT ->
          "partitions were not the limit, so the run does not show whether more are needed";
      case STEPS_COMPARED ->
          "the drill's recovery with its steps, compared with the same without them";
      case NO_STEPS -> "the drill has no steps";
      case PARTITION_RULE ->
          "one for each consumer, rounded up to a power of two, times %s for headroom"
              .formatted(HumanFormat.count(PartitionRule.HEADROOM));
    };
  }

  private static String missingData(Assumption.MissingData reason) {
    return switch (reason) {
      case NO_RECOVERY -> "no recovery began";
      case NO_GROUP_MEASURED ->
          "no group drained for 3s at full speed and free of faults; drill a larger backlog";
      case GROUP_NOT_MEASURED -> "the group " + NOT_DRAINED;
      case SLOWEST_GROUP_NOT_MEASURED -> "the slowest group " + NOT_DRAINED;
      case WORKLOAD_RATE_IS_MAX -> "workload.rate is max";
      case NO_NORMAL_TRAFFIC -> "no normal traffic is declared for the group";
      case DISK_UNKNOWN ->
          "the brokers' free space, or what the run wrote to it, could not be read";
      case RETENTION_UNKNOWN -> "the topics' retention could not be read";
      case RETENTION_UNLIMITED -> "retention is unlimited";
      case REJECTIONS ->
          "the database rejected so many messages that the rate says nothing about storing them";
    };
  }

  private static String consumers(Assumption.ConsumerThroughput consumers) {
    String rates =
        "the group must drain %s, at %s for each consumer"
            .formatted(
                HumanFormat.rate(consumers.requiredRate()),
                HumanFormat.rate(consumers.consumerRate()));
    Bottleneck obstacle = consumers.obstacle();
    if (obstacle == null) {
      return rates;
    }
    return obstacle == Bottleneck.MAX_RATE
        ? rates + "; its max_rate must rise too"
        : "%s; it was limited by %s, which must be lifted before the run can show whether more consumers are needed"
            .formatted(rates, CapacityText.bottleneck(obstacle));
  }

  private static String brokers(Assumption.BrokerThroughput brokers) {
    String rig = "this rig's " + HumanFormat.countOf(brokers.rigBrokers(), "broker");
    return "the brokers must serve %s; %s %s; each broker needed is %s%s"
        .formatted(
            HumanFormat.rate(brokers.requiredRate()),
            brokers.declared() ? "kafka.capacity says that " + rig + " can serve" : rig + " served",
            HumanFormat.rate(brokers.rigRate()),
            brokers.relativeSize() == 1
                ? "like one of the rig's"
                : "worth " + HumanFormat.count(brokers.relativeSize()) + " of the rig's",
            brokers.lowerBound()
                ? "; the brokers were not the limit, so the run does not show whether more are"
                    + " needed"
                : "");
  }

  /** Lists what every forecast of a model assumes. The list is empty if it can forecast nothing. */
  public static List<String> ofModel(RecoveryModel model) {
    if (model.missingData().isPresent()) {
      return List.of();
    }
    List<String> lines = new ArrayList<>();
    for (String group : model.view().groups()) {
      DrainFit fit = model.fit(group).orElse(null);
      if (fit == null) {
        lines.add(
            "%s is left out of the figures: %s."
                .formatted(group, missingData(model.whyNotMeasured(group))));
      } else {
        lines.add(drainRate(model.view(), fit));
        growth(fit).ifPresent(lines::add);
        indexes(fit).ifPresent(lines::add);
        model
            .openEnd(group)
            .filter(end -> !end.outgrowsMemory())
            .ifPresent(end ->
                lines.add(
                    "The drill was too short to bound the time of %s once it has drained about %s messages."
                        .formatted(group, HumanFormat.count(end.from()))));
      }
    }
    lines.add(
        "Steps, max_rate and throttle_drain guards apply as in the drill. No fault happens, and no"
            + " guard sheds load or aborts.");
    ofDisturbances(model.view()).ifPresent(lines::add);
    model
        .brokerCache()
        .filter(cache -> Double.isFinite(cache.slowerFrom()))
        .map(AssumptionText::brokerCache)
        .ifPresent(lines::add);
    return List.copyOf(lines);
  }

  /** Says what the run had and the model leaves out, if there is anything. */
  static Optional<String> ofDisturbances(RunView view) {
    boolean stalled =
        view.rows().stalledSeconds() > 0
            || view.groups().stream()
                .anyMatch(group -> !view.disturbances().stalls(group).isEmpty());
    List<String> leftOut =
        Stream.of(view.disturbances().faults().isEmpty() ? "" : "faults", stalled ? "stalls" : "")
            .filter(kind -> !kind.isEmpty())
            .toList();
    return leftOut.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "The capacity figures are for a recovery without the drill's "
                + String.join(" and ", leftOut)
                + ".");
  }

  private static Optional<String> growth(DrainFit fit) {
    Slowdown slowdown = fit.curve().slowdown();
    IndexGrowth indexes = fit.curve().indexes();
    String trend =
        slowdown.isLinear()
            ? "goes on rising in proportion to the rows"
            : indexes != null && indexes.missMostPages()
                ? "levels off, because the indexes have already outgrown shared_buffers"
                : "goes on rising ever more slowly, as that of an index does";
    return slowdown.observedFactor() < NOTABLE_SLOWDOWN
        ? Optional.empty()
        : Optional.of(
            "%s. That cost %s."
                .formatted(
                    StringUtils.capitalize(LimitText.slowdown(fit.group(), slowdown)), trend));
  }

  private static Optional<String> indexes(DrainFit fit) {
    IndexGrowth indexes = fit.curve().indexes();
    if (indexes == null || indexes.bytes() >= indexes.cacheBytes()) {
      return Optional.empty();
    }
    DoubleFunction<String> at =
        bytes ->
            "(%s) after about %s messages"
                .formatted(
                    HumanFormat.bytes(bytes),
                    HumanFormat.count(indexes.rowsAt(bytes) - fit.curve().slowdown().firstRows()));
    String buffers =
        indexes.bytes() < indexes.bufferBytes()
            ? "shared_buffers "
                + at.apply(indexes.bufferBytes())
                + ", which slows its writes and widens the range, and "
            : "";
    return Optional.of(
        "The indexes that %s writes outgrow %seffective_cache_size %s, from where the range has no upper end."
            .formatted(fit.group(), buffers, at.apply(indexes.cacheBytes())));
  }

  private static String brokerCache(BrokerCache cache) {
    return "The run did not show how fast the brokers read from disk. Beyond a backlog of about %s, %s, the slow end of a range has each read at %s/s."
        .formatted(
            HumanFormat.count(cache.slowerFrom()),
            cache.fillingBacklog().orElse(0) >= cache.backlog()
                ? "which fills their memory"
                : "the drill's own",
            HumanFormat.bytes(BrokerCache.SLOW_DISK_BYTES_PER_SECOND));
  }

  private static String drainRate(RunView view, DrainFit fit) {
    List<Double> shares = fit.consumerShares();
    return "%s (%s) drains %s once it is warmed up and %s, going by %s of the drill, give or take %s%s."
        .formatted(
            fit.group(),
            ReportFormats.sink(view, fit.group()),
            HumanFormat.rate(fit.rate()),
            fit.rateBottleneck().isCap() ? "at its cap" : "all of its consumers are busy",
            HumanFormat.wholeSeconds(fit.rows().seconds()),
            HumanFormat.percent(fit.spread()),
            shares.size() == 1
                ? ""
                : "; the busiest of its %d working consumers has %s of its messages"
                    .formatted(shares.size(), HumanFormat.percent(Collections.max(shares))));
  }

  /** Says what a forecast assumes about a group that has more consumers than in the drill. */
  public static String ofAddedConsumers(RecoveryModel model, String group) {
    String partitions =
        "More consumers speed up " + group + " only as far as its partitions allow.";
    Bottleneck bottleneck = model.fit(group).map(DrainFit::rateBottleneck).orElse(null);
    return bottleneck == null || !bottleneck.isSharedResource()
        ? partitions
        : partitions
            + " In the drill it was limited by "
            + CapacityText.bottleneck(bottleneck)
            + ", so only the low end of the range assumes that more consumers raise its total"
            + " rate.";
  }
}
