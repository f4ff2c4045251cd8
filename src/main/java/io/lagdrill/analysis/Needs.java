package io.lagdrill.analysis;

import io.lagdrill.drill.ForecastSpec;
import io.lagdrill.drill.PostgresSpec;
import io.lagdrill.drill.Workload;
import io.lagdrill.journal.Rig;
import io.lagdrill.protocol.GroupTally;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Count;
import io.lagdrill.unit.Dimension;
import io.lagdrill.unit.Human;
import io.lagdrill.unit.Rate;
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
record Needs(Facts facts, Model model, Map<String, Double> stretch) {
  private static final double PARTITION_HEADROOM = 1.5;
  private static final double SAFE_USE = 0.8;

  List<Capacity.Need> all() {
    List<Capacity.Need> needs = new ArrayList<>();
    Map<String, Fit> fits = new LinkedHashMap<>();
    facts.groups().forEach(group -> model.fit(group).ifPresent(fit -> fits.put(group, fit)));
    fits.forEach((group, fit) -> needs.addAll(ofGroup(group, fit)));
    brokers(fits).ifPresent(needs::add);
    List<String> writers =
        facts.groups().stream()
            .filter(group -> facts.drill().group(group).writesToDatabase())
            .toList();
    if (!writers.isEmpty()) {
      PostgresSpec.Capacity declared = facts.drill().postgres().capacity();
      needs.add(database("database rows", writers, group -> 1, declared.rows(), Signal.DB_ROWS));
      needs.add(
          database(
              "database statements", writers, this::statementsEach, declared.qps(), Signal.DB_QPS));
    }
    return needs;
  }

  private double growth() {
    return 1 + facts.drill().forecast().growth().value();
  }

  private double rate(String group) {
    double time = Math.max(1, model.budget() - model.fit(group).map(Fit::delay).orElse(0.0));
    double backlog =
        model.drilled().backlog() * model.part(group) * stretch.getOrDefault(group, 1.0);
    return growth() * (facts.normalInflow(group) + backlog / time);
  }

  private List<Capacity.Need> ofGroup(String group, Fit fit) {
    double each = fit.free() / fit.lanes().size();
    double doubt = fit.bound().doubt();
    double[] consumers =
        Arrays.stream(Model.Luck.values())
            .mapToDouble(luck -> Math.ceil(rate(group) / each / luck.speed(doubt)))
            .toArray();
    double[] partitions =
        Arrays.stream(consumers).map(count -> Math.ceil(count * PARTITION_HEADROOM)).toArray();
    Figure.Basis basis = Figure.Basis.at(consumers[0] / fit.lanes().size());
    double cap = facts.tuning(group).orElseThrow().maxRate();
    String catchIs =
        cap < rate(group)
            ? "; its max_rate must rise too"
            : fit.rate() >= rate(group) || !(fit.bound().saturated() || fit.bound() == Bound.GUARD)
                ? ""
                : "; more help only if " + fit.bound().words() + " allows";
    return List.of(
        new Capacity.Need(
            "consumers",
            group,
            Figure.of(
                Dimension.COUNT,
                consumers[0],
                consumers[1],
                consumers[2],
                basis,
                "%s to drain, at %s each%s"
                    .formatted(Human.rate(rate(group)), Human.rate(each), catchIs)),
            Integer.toString(facts.consumers(group))),
        new Capacity.Need(
            "partitions",
            group,
            Figure.of(
                Dimension.COUNT,
                partitions[0],
                partitions[1],
                partitions[2],
                basis,
                "one for each consumer, and half as many again as headroom"),
            Integer.toString(facts.drill().partitionsOf(group))));
  }

  /** The rig served at least what was drained; by how busy it was, perhaps more. */
  private Optional<Capacity.Need> brokers(Map<String, Fit> fits) {
    Rig rig = facts.run().rig();
    if (rig == null) {
      return Optional.empty();
    }
    Workload workload = facts.drill().workload();
    Rate declared = facts.drill().kafka().capacity();
    Rows rows = fits.values().iterator().next().rows();
    double served =
        declared != null
            ? workload.perSecond(declared, workload.shares())
            : facts
                .recoveryRate()
                .orElse(
                    rows.rate(Signal.DRAIN_RATE.key())
                        .orElse(fits.values().iterator().next().rate()));
    double use =
        Math.max(
            rows.mean(Signal.BROKER_CPU.key()).orElse(SAFE_USE),
            rows.mean(Signal.BROKER_IO_UTIL.key()).orElse(SAFE_USE));
    double perhaps =
        declared != null ? served : served * Math.max(1, SAFE_USE / Math.max(0.1, use));
    ForecastSpec.Production production = facts.drill().forecast().production();
    double size = production == null ? 1 : production.relativeSize();
    double needed = facts.groups().stream().mapToDouble(this::rate).sum();
    int replicas =
        rig.kafka().topics().values().stream()
            .mapToInt(Rig.TopicFacts::replication)
            .max()
            .orElse(1);
    DoubleUnaryOperator count =
        rate -> Math.max(replicas, Math.ceil(needed / rate * rig.kafka().brokers() / size));
    return Optional.of(
        new Capacity.Need(
            "brokers",
            null,
            Figure.of(
                Dimension.COUNT,
                count.applyAsDouble(served),
                count.applyAsDouble(perhaps),
                count.applyAsDouble(served),
                declared != null ? Figure.Basis.DECLARED : Figure.Basis.at(needed / served),
                "%s to serve; this rig's %s %s %s; each is %s"
                    .formatted(
                        Human.rate(needed),
                        Human.many(rig.kafka().brokers(), "broker"),
                        declared != null ? "can by kafka.capacity serve" : "served",
                        Human.rate(served),
                        size == 1
                            ? "like one of them"
                            : "worth " + Human.count(size) + " of them")),
            production == null
                ? rig.kafka().brokers() + " in this rig"
                : production.brokers() + " in production"));
  }

  private double statementsEach(String group) {
    Rows rows = model.fit(group).map(Fit::rows).orElse(facts.rows());
    return rows.count(GroupTally.Counter.STATEMENTS, group)
        / Math.max(1, rows.count(GroupTally.Counter.DRAINED, group));
  }

  private Capacity.Need database(
      String what,
      List<String> writers,
      ToDoubleFunction<String> each,
      @Nullable Count declared,
      Signal signal) {
    double needed =
        writers.stream().mapToDouble(group -> rate(group) * each.applyAsDouble(group)).sum();
    OptionalDouble seen =
        facts.measured().averaged(signal.key(), Expectations.DATABASE_WINDOW_SECONDS).max();
    String now =
        declared != null
            ? Human.rate((double) declared.value()) + " declared"
            : seen.isPresent() ? Human.rate(seen.getAsDouble()) + " seen" : "not measured";
    return new Capacity.Need(
        what,
        null,
        Figure.of(
            Dimension.RATE,
            needed,
            needed,
            needed / SAFE_USE,
            Figure.Basis.at(needed / seen.orElse(needed)),
            "for these groups alone; the high end keeps it under 80% busy"),
        now);
  }
}
