package io.lagdrill.report.text;

import io.lagdrill.analysis.capacity.Assumption;
import io.lagdrill.analysis.capacity.Bottleneck;
import io.lagdrill.analysis.capacity.DrainFit;
import io.lagdrill.analysis.capacity.PartitionRule;
import io.lagdrill.analysis.capacity.RecoveryModel;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.engine.DiskProtection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** Explains what capacity figures and forecasts assume, and why a figure is not measured. */
public final class AssumptionText {
  private static final String NOT_DRAINED = "did not drain for 3s at full speed and free of faults";

  private static final Function<Assumption, String> WORDING =
      new TypeSwitch<Assumption, String>(Assumption.class)
          .on(Assumption.Fixed.class, AssumptionText::fixed)
          .on(Assumption.MissingData.class, AssumptionText::missingData)
          .on(Assumption.DiskSpace.class, AssumptionText::diskSpace)
          .on(Assumption.Retention.class, AssumptionText::retention)
          .on(Assumption.ConsumerThroughput.class, AssumptionText::consumers)
          .on(Assumption.BrokerThroughput.class, AssumptionText::brokers)
          .on(Assumption.DatabaseHeadroom.class, AssumptionText::databaseHeadroom)
          .build();

  private AssumptionText() {}

  /** Describes one figure's assumption. */
  public static String of(Assumption assumption) {
    return WORDING.apply(assumption);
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
      case FULL_SPEED -> "all of the group's consumers are busy and up to speed, before any step";
      case GROUPS_SUMMED -> "all groups summed, until the first of them stepped down or caught up";
      case PRODUCERS_STOPPED -> "no traffic, no taper";
      case NORMAL_TRAFFIC -> "normal traffic throughout, no taper";
      case OUTAGE_LIMITED_BY_BUDGET -> "normal traffic throughout; the budget sets the limit";
      case OUTAGE_LIMITED_BY_STORAGE ->
          "normal traffic throughout; disk or retention sets the limit";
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
      case RETENTION_UNKNOWN -> "retention is unlimited, or could not be read";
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
        : "%s; it was limited by %s, so more consumers may not help"
            .formatted(rates, CapacityText.bottleneck(obstacle));
  }

  private static String brokers(Assumption.BrokerThroughput brokers) {
    String rig = "this rig's " + HumanFormat.countOf(brokers.rigBrokers(), "broker");
    return "the brokers must serve %s; %s %s; each broker needed is %s"
        .formatted(
            HumanFormat.rate(brokers.requiredRate()),
            brokers.declared() ? "kafka.capacity says that " + rig + " can serve" : rig + " served",
            HumanFormat.rate(brokers.rigRate()),
            brokers.relativeSize() == 1
                ? "like one of the rig's"
                : "worth " + HumanFormat.count(brokers.relativeSize()) + " of the rig's");
  }

  /** Lists what every forecast of a model assumes. The list is empty if it can forecast nothing. */
  public static List<String> ofModel(RecoveryModel model) {
    if (model.missingData().isPresent()) {
      return List.of();
    }
    List<String> lines = new ArrayList<>();
    for (String group : model.view().groups()) {
      lines.add(
          model
              .fit(group)
              .map(fit -> drainRate(model.view(), fit))
              .orElse(group + " " + NOT_DRAINED + ", so it is left out of the figures."));
    }
    lines.add(
        "Steps, max_rate and throttle_drain guards apply as in the drill. No fault happens, and no"
            + " guard sheds load or aborts.");
    lines.add(
        "A larger backlog is read and written as fast as this one: it comes from the same cache,"
            + " and the tables and indexes do not slow down as they grow.");
    return lines;
  }

  private static String drainRate(RunView view, DrainFit fit) {
    List<Double> shares = fit.consumerShares();
    return "%s (%s) keeps draining at the %s that it sustained for %s, give or take %s%s."
        .formatted(
            fit.group(),
            ReportFormats.sink(view, fit.group()),
            HumanFormat.rate(fit.rate()),
            HumanFormat.wholeSeconds(fit.rows().seconds()),
            HumanFormat.percent(fit.bottleneck().uncertainty()),
            shares.size() == 1
                ? ""
                : "; the busiest of its %d working consumers has %s of its messages"
                    .formatted(shares.size(), HumanFormat.percent(Collections.max(shares))));
  }

  /** Says what a forecast assumes about a group that has more consumers than in the drill. */
  public static String ofAddedConsumers(RecoveryModel model, String group) {
    String partitions =
        "More consumers speed up " + group + " only as far as its partitions allow.";
    Bottleneck bottleneck = model.bottleneck(group).orElse(null);
    return bottleneck == null || !bottleneck.isSharedResource()
        ? partitions
        : partitions
            + " In the drill it was limited by "
            + CapacityText.bottleneck(bottleneck)
            + ", so only the low end of the range assumes that more consumers raise its total"
            + " rate.";
  }
}
