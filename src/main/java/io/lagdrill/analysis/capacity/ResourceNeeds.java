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
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Sizes the resources that recover a backlog within budget under normal traffic, after both have
 * grown by {@code forecast.growth}. A group must drain its inflow, plus its backlog divided by the
 * time available. Only a resource that limited the drill is asked for; the run says of any other no
 * more than that the present amount is needed.
 */
record ResourceNeeds(RunView view, RecoveryModel model, ForecastScenario scenario) {
  private static final double MAX_UTILIZATION = 0.8;

  List<ResourceNeed> all() {
    List<ResourceNeed> needs = new ArrayList<>();
    List<DrainFit> fits =
        view.groups().stream().flatMap(group -> model.fit(group).stream()).toList();
    for (DrainFit fit : fits) {
      ResourceNeed consumers = consumers(fit);
      needs.add(consumers);
      needs.add(partitions(fit, consumers.needed()));
    }
    brokers(fits).ifPresent(needs::add);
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
    double backlog = model.backlog(scenario, group) * stepSlowdown(group);
    double growth = 1 + view.drill().forecast().growth().value();
    return growth * (view.normalInflow(group) + backlog / seconds);
  }

  /** Returns the factor by which the steps lengthen a group's recovery. */
  private double stepSlowdown(String group) {
    ForecastScenario stopped =
        BacklogLimits.constantTraffic(model, BacklogLimits.NO_TRAFFIC)
            .withBacklog(scenario.backlog());
    double factor =
        model.seconds(List.of(group), stopped, SpeedEstimate.EXPECTED)
            / Math.max(
                1, model.seconds(List.of(group), stopped.withoutSteps(), SpeedEstimate.EXPECTED));
    return Double.isFinite(factor) ? Math.max(1, factor) : 1;
  }

  private ResourceNeed consumers(DrainFit fit) {
    String group = fit.group();
    double required = requiredRate(group);
    int active = fit.consumerShares().size();
    double meanSpeed = fit.curve().factor(required * model.budgetSeconds() / 2);
    double consumerRate = fit.rates().uncapped() * meanSpeed / active;
    Bottleneck obstacle = obstacle(fit, required, consumerRate * active);
    Assumption assumption = new Assumption.ConsumerThroughput(required, consumerRate, obstacle);
    CapacityFigure needed =
        CapacityFigure.estimated(
            Dimension.COUNT,
            estimate ->
                Math.ceil(
                    required / consumerRate / estimate.speedFactor(fit.curve().spread().share())),
            count -> Basis.forScale(count / active),
            assumption);
    if (!isLiftedByConsumers(fit.bottleneck())) {
      int current = view.consumers(group);
      // Consumers that wait for each other's locks may be faster if there are fewer of them.
      boolean contended = fit.bottleneck().isLockContention();
      needed =
          needed.value() > current
              ? CapacityFigure.atLeast(Dimension.COUNT, contended ? 1 : current, assumption)
              : needed.map(count -> Math.min(current, count));
    }
    return new ResourceNeed(
        Resource.CONSUMERS, group, needed, view.consumers(group), Source.GROUP_SETTINGS);
  }

  private static boolean isLiftedByConsumers(Bottleneck bottleneck) {
    return bottleneck == Bottleneck.WORK
        || bottleneck == Bottleneck.PARTITIONS
        || bottleneck == Bottleneck.APPLICATION;
  }

  /** Returns the limit that keeps a group under a rate however many consumers it has. */
  private @Nullable Bottleneck obstacle(DrainFit fit, double required, double uncapped) {
    if (view.settings(fit.group()).orElseThrow().maxRate() < required) {
      return Bottleneck.MAX_RATE;
    }
    return !isLiftedByConsumers(fit.bottleneck()) && Math.min(fit.rate(), uncapped) < required
        ? fit.bottleneck()
        : null;
  }

  private ResourceNeed partitions(DrainFit fit, CapacityFigure consumers) {
    int current = view.drill().partitionsOf(fit.group());
    CapacityFigure byRule = consumers.withBasis(consumers.basis(), Assumption.Fixed.PARTITION_RULE);
    CapacityFigure needed;
    if (consumers.kind() == CapacityFigure.Kind.AT_LEAST) {
      needed =
          CapacityFigure.atLeast(
              Dimension.COUNT,
              Math.min(current, consumers.value()),
              Assumption.Fixed.PARTITIONS_NOT_THE_LIMIT);
    } else if (consumers.value() > current) {
      needed = byRule.map(count -> new PartitionRule(count, (int) count).partitions());
    } else {
      needed =
          byRule.map(
              count -> Math.min(current, new PartitionRule(count, (int) count).partitions()));
    }
    return new ResourceNeed(
        Resource.PARTITIONS, fit.group(), needed, current, Source.GROUP_SETTINGS);
  }

  /**
   * Sizes the brokers by the rate that the rig served while a group drained. If the rig was not
   * busy, the low end of the range assumes that it could have served more. A rig that was not the
   * limit shows only that as many brokers are needed.
   */
  private Optional<ResourceNeed> brokers(List<DrainFit> fits) {
    DrainFit fit = fits.getFirst();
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
    boolean limited = fits.stream().anyMatch(each -> each.bottleneck() == Bottleneck.BROKER_DISK);
    boolean lowerBound = declared == null && !limited && required > rigRate;
    Assumption assumption =
        new Assumption.BrokerThroughput(
            required, rigBrokers, rigRate, declared != null, relativeSize, lowerBound);
    CapacityFigure needed =
        lowerBound
            ? CapacityFigure.atLeast(
                Dimension.COUNT,
                brokersAt.applyAsDouble(Math.max(required, possibleRate)),
                assumption)
            : CapacityFigure.of(
                Dimension.COUNT,
                brokersAt.applyAsDouble(rigRate),
                brokersAt.applyAsDouble(possibleRate),
                brokersAt.applyAsDouble(rigRate),
                declared != null ? Basis.DECLARED : Basis.forScale(required / rigRate),
                assumption);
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
