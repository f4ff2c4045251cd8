package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Count;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.ForecastSpec;
import io.lagdrill.drill.PostgresSpec;
import io.lagdrill.drill.Workload;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.journal.EnvironmentInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to recover from the drill's backlog within budget under normal traffic, once both
 * have grown. A group must drain its inflow, and on top of that its backlog in the time there is.
 *
 * @param stretch by group, what the steps multiply its time by
 */
record ResourceNeeds(RunView view, RecoveryModel model, Map<String, Double> stretch) {

  private static final double SAFE_USE = 0.8;

  List<CapacityEstimate.Need> all() {
    List<CapacityEstimate.Need> needs = new ArrayList<>();
    Map<String, DrainFit> fits = new LinkedHashMap<>();
    view.groups().forEach(group -> model.fit(group).ifPresent(fit -> fits.put(group, fit)));
    fits.forEach((group, fit) -> needs.addAll(ofGroup(group, fit)));
    brokers(fits).ifPresent(needs::add);
    List<String> writers =
        view.groups().stream()
            .filter(group -> view.drill().group(group).writesToDatabase())
            .toList();
    if (!writers.isEmpty()) {
      PostgresSpec.Capacity declared = view.drill().postgres().capacity();
      needs.add(database("database rows", writers, group -> 1, declared.rows(), Signal.DB_ROWS));
      needs.add(
          database(
              "database statements", writers, this::statementsEach, declared.qps(), Signal.DB_QPS));
    }
    return needs;
  }

  private double growth() {
    return 1 + view.drill().forecast().growth().value();
  }

  private double rate(String group) {
    double time = Math.max(1, model.budget() - model.fit(group).map(DrainFit::delay).orElse(0.0));
    double backlog =
        model.drilled().backlog() * model.part(group) * stretch.getOrDefault(group, 1.0);
    return growth() * (view.normalInflow(group) + backlog / time);
  }

  private List<CapacityEstimate.Need> ofGroup(String group, DrainFit fit) {
    double each = fit.free() / fit.lanes().size();
    double doubt = fit.bottleneck().doubt();
    double[] consumers =
        Arrays.stream(RecoveryModel.Estimate.values())
            .mapToDouble(estimate -> Math.ceil(rate(group) / each / estimate.speed(doubt)))
            .toArray();
    double[] partitions =
        Arrays.stream(consumers)
            .map(count -> new PartitionRule(count, (int) count).partitions())
            .toArray();
    CapacityFigure.Basis basis = CapacityFigure.Basis.at(consumers[0] / fit.lanes().size());
    double cap = view.tuning(group).orElseThrow().maxRate();
    String catchIs =
        cap < rate(group)
            ? "; its max_rate must rise too"
            : fit.rate() >= rate(group)
                    || !(fit.bottleneck().saturated() || fit.bottleneck() == Bottleneck.GUARD)
                ? ""
                : "; more help only if " + fit.bottleneck().words() + " allows";
    return List.of(
        new CapacityEstimate.Need(
            "consumers",
            group,
            CapacityFigure.of(
                Dimension.COUNT,
                consumers[0],
                consumers[1],
                consumers[2],
                basis,
                "%s to drain, at %s each%s"
                    .formatted(HumanFormat.rate(rate(group)), HumanFormat.rate(each), catchIs)),
            Integer.toString(view.consumers(group))),
        new CapacityEstimate.Need(
            "partitions",
            group,
            CapacityFigure.of(
                Dimension.COUNT,
                partitions[0],
                partitions[1],
                partitions[2],
                basis,
                "one for each consumer, rounded up to a power of two, times 1.5 for headroom"),
            Integer.toString(view.drill().partitionsOf(group))));
  }

  /** The rig served at least what was drained; by how busy it was, perhaps more. */
  private Optional<CapacityEstimate.Need> brokers(Map<String, DrainFit> fits) {
    EnvironmentInfo environment = view.stored().environment();
    if (environment == null) {
      return Optional.empty();
    }
    Workload workload = view.drill().workload();
    Rate declared = view.drill().kafka().capacity();
    SeriesSlice rows = fits.values().iterator().next().rows();
    double served =
        declared != null
            ? workload.perSecond(declared, workload.shares())
            : view.recoveryRate()
                .orElse(
                    rows.rate(Signal.DRAIN_RATE.key())
                        .orElse(fits.values().iterator().next().rate()));
    double use =
        Math.max(
            rows.mean(Signal.BROKER_CPU.key()).orElse(SAFE_USE),
            rows.mean(Signal.BROKER_IO_UTIL.key()).orElse(SAFE_USE));
    double perhaps =
        declared != null ? served : served * Math.max(1, SAFE_USE / Math.max(0.1, use));
    ForecastSpec.Production production = view.drill().forecast().production();
    double size = production == null ? 1 : production.relativeSize();
    double needed = view.groups().stream().mapToDouble(this::rate).sum();
    int replicas =
        environment.kafka().topics().values().stream()
            .mapToInt(EnvironmentInfo.TopicFacts::replication)
            .max()
            .orElse(1);
    DoubleUnaryOperator count =
        rate -> Math.max(replicas, Math.ceil(needed / rate * environment.kafka().brokers() / size));
    return Optional.of(
        new CapacityEstimate.Need(
            "brokers",
            null,
            CapacityFigure.of(
                Dimension.COUNT,
                count.applyAsDouble(served),
                count.applyAsDouble(perhaps),
                count.applyAsDouble(served),
                declared != null
                    ? CapacityFigure.Basis.DECLARED
                    : CapacityFigure.Basis.at(needed / served),
                "%s to serve; this rig's %s %s %s; each is %s"
                    .formatted(
                        HumanFormat.rate(needed),
                        HumanFormat.many(environment.kafka().brokers(), "broker"),
                        declared != null ? "can by kafka.capacity serve" : "served",
                        HumanFormat.rate(served),
                        size == 1
                            ? "like one of them"
                            : "worth " + HumanFormat.count(size) + " of them")),
            production == null
                ? environment.kafka().brokers() + " in this rig"
                : production.brokers() + " in production"));
  }

  private double statementsEach(String group) {
    SeriesSlice rows = model.fit(group).map(DrainFit::rows).orElse(view.rows());
    return rows.count(GroupTally.Counter.STATEMENTS, group)
        / Math.max(1, rows.count(GroupTally.Counter.DRAINED, group));
  }

  private CapacityEstimate.Need database(
      String what,
      List<String> writers,
      ToDoubleFunction<String> each,
      @Nullable Count declared,
      Signal signal) {
    double needed =
        writers.stream().mapToDouble(group -> rate(group) * each.applyAsDouble(group)).sum();
    OptionalDouble seen =
        view.measured().averaged(signal.key(), RunView.DATABASE_WINDOW_SECONDS).max();
    String now =
        declared != null
            ? HumanFormat.rate((double) declared.value()) + " declared"
            : seen.isPresent() ? HumanFormat.rate(seen.getAsDouble()) + " seen" : "not measured";
    return new CapacityEstimate.Need(
        what,
        null,
        CapacityFigure.of(
            Dimension.RATE,
            needed,
            needed,
            needed / SAFE_USE,
            CapacityFigure.Basis.at(needed / seen.orElse(needed)),
            "for these groups alone; the high end keeps it under 80% busy"),
        now);
  }
}
