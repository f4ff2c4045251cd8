package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.capacity.CapacityFigure.Basis;
import io.lagdrill.analysis.capacity.ResourceNeed.Resource;
import io.lagdrill.analysis.capacity.ResourceNeed.Source;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Count;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.ForecastSpec;
import io.lagdrill.drill.PostgresSpec;
import io.lagdrill.drill.Workload;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.journal.EnvironmentInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Sizes the resources that recover the drill's backlog within budget under normal traffic, after
 * both have grown by {@code forecast.growth}. A group must drain its inflow, plus its backlog
 * divided by the time available.
 *
 * @param stepSlowdowns by group, the factor by which the steps lengthen its recovery
 */
record ResourceNeeds(RunView view, RecoveryModel model, Map<String, Double> stepSlowdowns) {
  private static final double MAX_UTILIZATION = 0.8;

  List<ResourceNeed> all() {
    List<ResourceNeed> needs = new ArrayList<>();
    List<DrainFit> fits =
        view.groups().stream().flatMap(group -> model.fit(group).stream()).toList();
    for (DrainFit fit : fits) {
      ResourceNeed consumers = consumers(fit);
      needs.add(consumers);
      needs.add(partitions(fit.group(), consumers.needed()));
    }
    brokers(fits.get(0)).ifPresent(needs::add);
    List<String> writers =
        view.groups().stream()
            .filter(group -> view.drill().group(group).writesToDatabase())
            .toList();
    if (!writers.isEmpty()) {
      PostgresSpec.Capacity declared = view.drill().postgres().capacity();
      double rows = writers.stream().mapToDouble(this::requiredRate).sum();
      double statements =
          writers.stream()
              .mapToDouble(group -> requiredRate(group) * statementsPerMessage(group))
              .sum();
      needs.add(database(Resource.DATABASE_ROWS, rows, declared.rows(), Signal.DB_ROWS));
      needs.add(database(Resource.DATABASE_STATEMENTS, statements, declared.qps(), Signal.DB_QPS));
    }
    return needs;
  }

  private double requiredRate(String group) {
    double startupSeconds = model.fit(group).map(DrainFit::startupSeconds).orElse(0.0);
    double seconds = Math.max(1, model.budgetSeconds() - startupSeconds);
    double backlog =
        model.drillScenario().backlog()
            * model.lagShare(group)
            * stepSlowdowns.getOrDefault(group, 1.0);
    double growth = 1 + view.drill().forecast().growth().value();
    return growth * (view.normalInflow(group) + backlog / seconds);
  }

  private ResourceNeed consumers(DrainFit fit) {
    double required = requiredRate(fit.group());
    int active = fit.consumerShares().size();
    double consumerRate = fit.uncappedRate() / active;
    CapacityFigure needed =
        CapacityFigure.estimated(
            Dimension.COUNT,
            estimate -> Math.ceil(required / consumerRate / estimate.speedFactor(fit.bottleneck())),
            count -> Basis.forScale(count / active),
            new Assumption.ConsumerThroughput(required, consumerRate, obstacle(fit, required)));
    return new ResourceNeed(
        Resource.CONSUMERS,
        fit.group(),
        needed,
        view.consumers(fit.group()),
        Source.GROUP_SETTINGS);
  }

  /** Returns the limit that may keep a group under a rate however many consumers it has. */
  private @Nullable Bottleneck obstacle(DrainFit fit, double required) {
    if (view.settings(fit.group()).orElseThrow().maxRate() < required) {
      return Bottleneck.MAX_RATE;
    }
    Bottleneck bottleneck = fit.bottleneck();
    boolean shared = bottleneck.isSharedResource() || bottleneck == Bottleneck.GUARD;
    return shared && fit.rate() < required ? bottleneck : null;
  }

  private ResourceNeed partitions(String group, CapacityFigure consumers) {
    CapacityFigure needed =
        CapacityFigure.of(
                Dimension.COUNT,
                consumers.value(),
                consumers.low(),
                consumers.high(),
                consumers.basis(),
                Assumption.Fixed.PARTITION_RULE)
            .map(count -> new PartitionRule(count, (int) count).partitions());
    return new ResourceNeed(
        Resource.PARTITIONS,
        group,
        needed,
        view.drill().partitionsOf(group),
        Source.GROUP_SETTINGS);
  }

  /**
   * Sizes the brokers by the rate that the rig served while a group drained. If the rig was not
   * busy, the low end of the range assumes that it could have served more.
   */
  private Optional<ResourceNeed> brokers(DrainFit fit) {
    EnvironmentInfo environment = view.stored().environment();
    if (environment == null) {
      return Optional.empty();
    }
    Workload workload = view.drill().workload();
    Rate declared = view.drill().kafka().capacity();
    SeriesSlice rows = fit.rows();
    double rigRate =
        declared != null
            ? workload.perSecond(declared, workload.shares())
            : view.recoveryRate().orElse(rows.rate(Signal.DRAIN_RATE.key()).orElse(fit.rate()));
    double utilization =
        Math.max(
            rows.mean(Signal.BROKER_CPU.key()).orElse(MAX_UTILIZATION),
            rows.mean(Signal.BROKER_IO_UTIL.key()).orElse(MAX_UTILIZATION));
    double possibleRate =
        declared != null
            ? rigRate
            : rigRate * Math.max(1, MAX_UTILIZATION / Math.max(0.1, utilization));
    ForecastSpec.Production production = view.drill().forecast().production();
    double relativeSize = production == null ? 1 : production.relativeSize();
    double required = view.groups().stream().mapToDouble(this::requiredRate).sum();
    int rigBrokers = environment.kafka().brokers();
    int replicas = environment.kafka().maxReplication();
    DoubleUnaryOperator brokersAt =
        rate -> Math.max(replicas, Math.ceil(required / rate * rigBrokers / relativeSize));
    CapacityFigure needed =
        CapacityFigure.of(
            Dimension.COUNT,
            brokersAt.applyAsDouble(rigRate),
            brokersAt.applyAsDouble(possibleRate),
            brokersAt.applyAsDouble(rigRate),
            declared != null ? Basis.DECLARED : Basis.forScale(required / rigRate),
            new Assumption.BrokerThroughput(
                required, rigBrokers, rigRate, declared != null, relativeSize));
    return Optional.of(
        production == null
            ? new ResourceNeed(Resource.BROKERS, null, needed, rigBrokers, Source.RIG)
            : new ResourceNeed(
                Resource.BROKERS, null, needed, production.brokers(), Source.PRODUCTION));
  }

  private double statementsPerMessage(String group) {
    SeriesSlice rows = model.fit(group).map(DrainFit::rows).orElse(view.rows());
    return rows.count(GroupTally.Counter.STATEMENTS, group)
        / Math.max(1, rows.count(GroupTally.Counter.DRAINED, group));
  }

  private ResourceNeed database(
      Resource resource, double required, @Nullable Count declared, Signal signal) {
    OptionalDouble peak =
        view.outsideWarmUp().movingAverages(signal.key(), RunView.DATABASE_WINDOW_SECONDS).max();
    CapacityFigure needed =
        CapacityFigure.of(
            Dimension.RATE,
            required,
            required,
            required / MAX_UTILIZATION,
            Basis.forScale(required / peak.orElse(required)),
            new Assumption.DatabaseHeadroom(MAX_UTILIZATION));
    return declared != null
        ? new ResourceNeed(resource, null, needed, (double) declared.value(), Source.DECLARED)
        : new ResourceNeed(
            resource,
            null,
            needed,
            peak.orElse(Double.NaN),
            peak.isPresent() ? Source.OBSERVED : Source.UNKNOWN);
  }
}
