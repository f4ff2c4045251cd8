package io.lagdrill.analysis.risk;

import static java.util.Objects.requireNonNull;

import io.lagdrill.analysis.capacity.Bottleneck;
import io.lagdrill.analysis.capacity.BottleneckFinder;
import io.lagdrill.analysis.capacity.BrokerCache;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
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

  /** A backlog of this multiple of the brokers' memory is read from disk. */
  private static final double COLD_BACKLOG_FACTOR = 1.5;

  void check() {
    gcPressure();
    clientBound();
    EnvironmentInfo environment = view.stored().environment();
    if (environment == null) {
      collector.lacks(RiskId.WARM_CACHE, MissingEvidence.Kind.ENVIRONMENT);
      collector.lacks(RiskId.WEAK_RIG, MissingEvidence.Kind.ENVIRONMENT);
    } else {
      warmCache();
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
          .filter(fit -> fit.rateBottleneck() == Bottleneck.CLIENT)
          .ifPresent(fit -> raiseClientBound(group, fit.rows()));
    }
    SeriesSlice behind =
        collector.faultFreeRows.where(row ->
            view.value(Signal.LOAD_SHORTFALL.key(), row)
                > 0.05 * view.value(Signal.LOAD_RATE.key(), row));
    if (behind.size() >= 3 && behind.mean(cpu).orElse(0) >= BottleneckFinder.CPU_BOUND) {
      raiseClientBound(null, behind);
    }
  }

  private void raiseClientBound(@Nullable String group, SeriesSlice rows) {
    collector.raise(
        RiskId.CLIENT_BOUND,
        Risk.Severity.MEDIUM,
        new RiskEvidence.ClientBound(group, rows.mean(Signal.CLIENT_CPU.key()).orElse(0)));
  }

  private void warmCache() {
    BrokerCache cache = collector.model.brokerCache().orElse(null);
    if (cache == null) {
      collector.lacks(RiskId.WARM_CACHE, MissingEvidence.Kind.RECOVERY);
      return;
    }
    OptionalDouble suggestedBacklog =
        cache.fillingBacklog().stream().map(backlog -> COLD_BACKLOG_FACTOR * backlog).findFirst();
    switch (cache.source()) {
      case MEMORY_BY_READS ->
          collector.raise(
              RiskId.WARM_CACHE,
              Risk.Severity.MEDIUM,
              new RiskEvidence.FewDiskReads(
                  cache.servedBytes(), cache.readBytes().orElseThrow(), suggestedBacklog));
      case MEMORY_BY_SIZE ->
          collector.raise(
              RiskId.WARM_CACHE,
              Risk.Severity.MEDIUM,
              new RiskEvidence.BacklogFitsInMemory(
                  cache.heldBytes(), requireNonNull(cache.memoryBytes()), suggestedBacklog));
      case UNKNOWN ->
          collector.lacks(
              RiskId.WARM_CACHE, MissingEvidence.Kind.SIGNAL, Signal.BROKER_DISK_READ.key());
      case DISK -> {}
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
