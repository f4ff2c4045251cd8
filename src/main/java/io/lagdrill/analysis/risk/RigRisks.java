package io.lagdrill.analysis.risk;

import io.lagdrill.analysis.capacity.Bottleneck;
import io.lagdrill.analysis.capacity.DrainFitter;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.drill.RiskId;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.journal.EnvironmentInfo;
import io.lagdrill.plan.RigWeakness;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Checks for risks that make the drill say less about production than it seems to. */
record RigRisks(RiskCollector collector, RunView view) {
  private static final double MAX_GC_SHARE = 0.05;

  /** A backlog came from the page cache if less than this share of it was read from disk. */
  private static final double MIN_DISK_READ_SHARE = 0.1;

  void check() {
    gcPressure();
    clientBound();
    EnvironmentInfo environment = view.stored().environment();
    if (environment == null) {
      collector.lacks(RiskId.WARM_CACHE, MissingEvidence.Kind.ENVIRONMENT);
      collector.lacks(RiskId.WEAK_RIG, MissingEvidence.Kind.ENVIRONMENT);
    } else {
      warmCache(environment);
      weakRig(environment);
    }
  }

  /**
   * One long pause is not pressure, so a quarter of a phase's seconds must be over the limit too.
   */
  private void gcPressure() {
    String gc = Signal.CLIENT_GC.key();
    if (!collector.requireSignal(RiskId.GC_PRESSURE, Signal.CLIENT_GC)) {
      return;
    }
    EnvironmentInfo environment = view.stored().environment();
    OptionalLong suggestedHeapGb =
        environment == null
            ? OptionalLong.empty()
            : OptionalLong.of(2 * environment.client().heapBytes() / Bytes.GB + 1);
    for (PhaseState phase : view.phases()) {
      SeriesSlice rows = collector.faultFreeRows.between(phase.start(), phase.end());
      double share = rows.mean(gc).orElse(0);
      if (share > MAX_GC_SHARE
          && rows.above(gc, MAX_GC_SHARE).size() >= Math.max(4, rows.size() / 4)) {
        collector.raise(
            RiskId.GC_PRESSURE,
            Risk.Severity.MEDIUM,
            new RiskEvidence.GcPressure(view.phaseOf(phase).name(), share, suggestedHeapGb));
      }
    }
  }

  private void clientBound() {
    String cpu = Signal.CLIENT_CPU.key();
    if (!collector.requireSignal(RiskId.CLIENT_BOUND, Signal.CLIENT_CPU)) {
      return;
    }

    for (String group : view.groups()) {
      collector
          .model
          .fit(group)
          .filter(fit -> fit.bottleneck() == Bottleneck.CLIENT)
          .ifPresent(fit -> raiseClientBound(group, fit.rows()));
    }
    SeriesSlice behind =
        collector.faultFreeRows.where(
            row ->
                view.value(Signal.LOAD_SHORTFALL.key(), row)
                    > 0.05 * view.value(Signal.LOAD_RATE.key(), row));
    if (behind.size() >= 3 && behind.mean(cpu).orElse(0) >= DrainFitter.CPU_BOUND) {
      raiseClientBound(null, behind);
    }
  }

  private void raiseClientBound(@Nullable String group, SeriesSlice rows) {
    collector.raise(
        RiskId.CLIENT_BOUND,
        Risk.Severity.MEDIUM,
        new RiskEvidence.ClientBound(group, rows.mean(Signal.CLIENT_CPU.key()).orElse(0)));
  }

  private void warmCache(EnvironmentInfo environment) {
    RecoveryResult slowest = view.slowest().orElse(null);
    long sent = view.total().load().acknowledged().messages();
    if (slowest == null || sent == 0) {
      collector.lacks(RiskId.WARM_CACHE, MissingEvidence.Kind.RECOVERY);
      return;
    }
    SeriesSlice rows = view.recovering(slowest.group());
    int replicas = environment.kafka().maxReplication();
    double written =
        view.rows()
            .max(Gauge.KAFKA_WRITTEN.key())
            .orElse((double) view.total().load().acknowledged().bytes() * replicas);
    double held = written / sent * slowest.phaseState().peakLag() / environment.kafka().brokers();
    double served =
        held
            / replicas
            * Math.min(
                1,
                rows.sum(Signal.DRAIN_RATE.key(slowest.group())) / Math.max(1, slowest.startLag()));
    Long memory = environment.kafka().memoryBytes();
    OptionalDouble suggestedBacklog =
        memory == null
            ? OptionalDouble.empty()
            : OptionalDouble.of(1.5 * memory / held * slowest.phaseState().peakLag());
    String diskRead = Signal.BROKER_DISK_READ.key();
    boolean measured = rows.max(diskRead).isPresent();
    if (measured && rows.sum(diskRead) < MIN_DISK_READ_SHARE * served) {
      collector.raise(
          RiskId.WARM_CACHE,
          Risk.Severity.MEDIUM,
          new RiskEvidence.FewDiskReads(served, rows.sum(diskRead), suggestedBacklog));
    } else if (memory != null
        && held < memory / 2.0
        && (!measured || environment.client().besideServers())) {
      // On a shared machine, the disk reads may come from any process.
      collector.raise(
          RiskId.WARM_CACHE,
          Risk.Severity.MEDIUM,
          new RiskEvidence.BacklogFitsInMemory(held, memory, suggestedBacklog));
    } else if (!measured) {
      collector.lacks(RiskId.WARM_CACHE, MissingEvidence.Kind.SIGNAL, diskRead);
    }
  }

  private void weakRig(EnvironmentInfo environment) {
    RigWeakness.Facts facts =
        new RigWeakness.Facts(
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
          RiskId.WEAK_RIG, Risk.Severity.MEDIUM, new RiskEvidence.WeakEnvironment(facts));
    }
  }
}
