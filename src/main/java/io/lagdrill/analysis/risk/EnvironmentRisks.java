package io.lagdrill.analysis.risk;

import io.lagdrill.analysis.capacity.Bottleneck;
import io.lagdrill.analysis.capacity.DrainFitter;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.RiskId;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.journal.EnvironmentInfo;
import io.lagdrill.plan.EnvironmentWeakness;
import java.util.function.BiConsumer;

/** Risks that the drill says less about production than it seems to. */
record EnvironmentRisks(RiskCollector collector, RunView view) {
  private static final double MUCH_GC = 0.05;
  private static final double COLD = 0.1;

  EnvironmentRisks(RiskCollector collector) {
    this(collector, collector.view);
  }

  void look() {
    garbage();
    clientBound();
    EnvironmentInfo environment = view.stored().environment();
    if (environment == null) {
      collector.lacks(RiskId.WARM_CACHE, "the rig was never read");
      collector.lacks(RiskId.WEAK_RIG, "the rig was never read");
    } else {
      warmCache(environment);
      weakRig(environment);
    }
  }

  /** One long pause is no pressure, so a quarter of the seconds must show it too. */
  private void garbage() {
    String gc = Signal.CLIENT_GC.key();
    if (!collector.reads(RiskId.GC_PRESSURE, Signal.CLIENT_GC)) {
      return;
    }
    EnvironmentInfo environment = view.stored().environment();
    for (PhaseState phase : view.phases()) {
      SeriesSlice rows = collector.calm.between(phase.start(), phase.end());
      double share = rows.mean(gc).orElse(0);
      if (share > MUCH_GC && rows.above(gc, MUCH_GC).size() >= Math.max(4, rows.size() / 4)) {
        collector.raise(
            RiskId.GC_PRESSURE,
            Risk.Severity.MEDIUM,
            "The clients spend their time collecting garbage",
            "collection took %s of the time in %s"
                .formatted(HumanFormat.percent(share), view.phaseOf(phase).name()),
            "Give the clients more heap%s, or lower max.poll.records and the fetch sizes."
                .formatted(
                    environment == null
                        ? ""
                        : " (LAGDRILL_JAVA_OPTS=-Xmx"
                            + (2 * environment.client().heapBytes() / Bytes.GB + 1)
                            + "g)"));
      }
    }
  }

  private void clientBound() {
    String cpu = Signal.CLIENT_CPU.key();
    if (!collector.reads(RiskId.CLIENT_BOUND, Signal.CLIENT_CPU)) {
      return;
    }
    BiConsumer<SeriesSlice, String> raise =
        (rows, when) ->
            collector.raise(
                RiskId.CLIENT_BOUND,
                Risk.Severity.MEDIUM,
                "lagdrill itself set the pace",
                "it used %s of its machine's processors while %s"
                    .formatted(HumanFormat.percent(rows.mean(cpu).orElse(0)), when),
                "Spread the drill over more machines with `workers`, or use a larger one. Until"
                    + " then its rates are the least that the servers can do.");
    for (String group : view.groups()) {
      collector
          .model
          .fit(group)
          .filter(fit -> fit.bottleneck() == Bottleneck.CLIENT)
          .ifPresent(fit -> raise.accept(fit.rows(), group + " drained"));
    }
    SeriesSlice behind =
        collector.calm.where(
            row ->
                view.value(Signal.LOAD_SHORTFALL.key(), row)
                    > 0.05 * view.value(Signal.LOAD_RATE.key(), row));
    if (behind.size() >= 3 && behind.mean(cpu).orElse(0) >= DrainFitter.CPU_BOUND) {
      raise.accept(behind, "the load fell short");
    }
  }

  private void warmCache(EnvironmentInfo environment) {
    RecoveryResult slowest = view.slowest().orElse(null);
    long sent = view.total().load().acknowledged().messages();
    if (slowest == null || sent == 0) {
      collector.lacks(RiskId.WARM_CACHE, "no recovery to judge by");
      return;
    }
    SeriesSlice rows = view.recovering(slowest.group());
    int replicas =
        environment.kafka().topics().values().stream()
            .mapToInt(EnvironmentInfo.TopicFacts::replication)
            .max()
            .orElse(1);
    double written =
        view.rows()
            .max(Gauge.KAFKA_WRITTEN.key())
            .orElse((double) view.total().load().acknowledged().bytes() * replicas);
    double held = written / sent * slowest.record().peakLag() / environment.kafka().brokers();
    double served =
        held
            / replicas
            * Math.min(
                1,
                rows.sum(Signal.DRAIN_RATE.key(slowest.group())) / Math.max(1, slowest.startLag()));
    Long memory = environment.kafka().memoryBytes();
    String seen = null;
    boolean read = rows.max(Signal.BROKER_DISK_READ.key()).isPresent();
    if (read && rows.sum(Signal.BROKER_DISK_READ.key()) < COLD * served) {
      seen =
          "a broker served about %s of backlog and read %s from its disk"
              .formatted(
                  HumanFormat.bytes(served),
                  HumanFormat.bytes(rows.sum(Signal.BROKER_DISK_READ.key())));
    } else if (memory != null
        && held < memory / 2.0
        && (!read || environment.client().besideServers())) {
      // On a shared machine the disk's reads may be anybody's.
      seen =
          "a broker held %s of backlog, which fits in its %s of memory"
              .formatted(HumanFormat.bytes(held), HumanFormat.bytes((double) memory));
    } else if (!read) {
      collector.lacks(RiskId.WARM_CACHE, "no reading of broker.disk_read");
    }
    if (seen != null) {
      String larger =
          memory == null
              ? ""
              : ": about "
                  + HumanFormat.count(1.5 * memory / held * slowest.record().peakLag())
                  + " messages here";
      collector.raise(
          RiskId.WARM_CACHE,
          Risk.Severity.MEDIUM,
          "The backlog was read from memory",
          seen,
          "A long outage is read from disk, which is slower. Drill a backlog larger than the"
              + " brokers' memory"
              + larger
              + ".");
    }
  }

  private void weakRig(EnvironmentInfo environment) {
    EnvironmentWeakness.Facts facts =
        new EnvironmentWeakness.Facts(
            environment.kafka().brokers(),
            environment.kafka().topics().values().stream()
                .mapToInt(EnvironmentInfo.TopicFacts::replication)
                .min()
                .orElse(Integer.MAX_VALUE),
            view.drill().workload(),
            environment.postgres() == null || environment.postgres().durable(),
            environment.client().besideServers());
    if (!facts.weaknesses().isEmpty()) {
      collector.raise(
          RiskId.WEAK_RIG,
          Risk.Severity.MEDIUM,
          "This rig does not stand for production",
          "it has " + facts.describe(),
          "Before planning from these figures, drill on 3 or more brokers of at least half"
              + " production's size, with 3 replicas, acks=all, a durable Postgres, and the clients"
              + " on other machines.");
    }
  }
}
