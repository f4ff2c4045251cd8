package io.lagdrill.analysis.risk;

import static java.util.stream.Collectors.toSet;

import io.lagdrill.analysis.capacity.Bottleneck;
import io.lagdrill.analysis.capacity.BottleneckFinder;
import io.lagdrill.analysis.capacity.StorageLimits;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.drill.RiskId;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.journal.EnvironmentInfo;
import io.lagdrill.journal.FaultRecord;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.Set;

/** Checks for risks on the brokers and their hosts. */
record BrokerRisks(RiskCollector collector, RunView view) {
  /** A condition must hold for this many seconds to be a risk. */
  private static final int MIN_SECONDS = 5;

  /** A busy disk is saturated only if its await rises by this factor. */
  private static final double MIN_AWAIT_FACTOR = 1.5;

  /** This await counts as slow on a disk that was busy throughout, and so has no baseline. */
  private static final double SLOW_AWAIT_SECONDS = 0.02;

  private static final int MIN_OPEN_FILES = 65_536;
  private static final int MAX_REPLICAS_PER_BROKER = 4000;

  /** A quota is a risk if it holds clients back for this share of their time. */
  private static final double MIN_THROTTLED_SHARE = 0.1;

  void check() {
    quotas();
    diskBound();
    replicasBehind();
    swapping();
    hostLimits();
    smallBatches();
    retention();
  }

  private void quotas() {
    if (!collector.requireSignal(RiskId.BROKER_QUOTA, Signal.CLIENT_THROTTLED)) {
      return;
    }
    for (String group : view.groups()) {
      SeriesSlice rows = collector.busiestRows(group);
      double share =
          rows.count(GroupTally.Counter.THROTTLED_NANOS, group)
              / 1e9
              / rows.seconds()
              / Math.min(view.consumers(group), view.drill().partitionsOf(group));
      if (share >= MIN_THROTTLED_SHARE) {
        boolean limit =
            collector.fit(group).filter(fit -> fit.bottleneck() == Bottleneck.QUOTA).isPresent();
        collector.raise(
            RiskId.BROKER_QUOTA,
            limit ? Risk.Severity.HIGH : collector.severityFor(group),
            new RiskEvidence.BrokerQuota(group, Math.min(1, share), rows.seconds()));
      }
    }
    // In a second in which no consumer was held, the signal is the producers'.
    SeriesSlice producers =
        collector.faultFreeRows.above(Signal.CLIENT_THROTTLED.key(), MIN_THROTTLED_SHARE);
    for (String group : view.groups()) {
      Set<Integer> held =
          producers
              .rising(GroupTally.Counter.THROTTLED_NANOS, group)
              .indices()
              .boxed()
              .collect(toSet());
      producers = producers.where(row -> !held.contains(row));
    }
    if (producers.size() >= 2) {
      collector.raise(
          RiskId.BROKER_QUOTA,
          Risk.Severity.MEDIUM,
          new RiskEvidence.BrokerQuota(
              null,
              producers.mean(Signal.CLIENT_THROTTLED.key()).orElseThrow(),
              producers.seconds()));
    }
  }

  private void diskBound() {
    String util = Signal.BROKER_IO_UTIL.key();
    if (!collector.requireSignal(RiskId.DISK_BOUND, Signal.BROKER_IO_UTIL)
        || !collector.requireSignal(RiskId.DISK_BOUND, Signal.BROKER_IO_AWAIT)) {
      return;
    }
    SeriesSlice busy = collector.faultFreeRows.above(util, BottleneckFinder.DISK_BOUND);
    double await = busy.median(Signal.BROKER_IO_AWAIT.key()).orElse(0);
    OptionalDouble usual =
        view.rows()
            .where(row -> view.value(util, row) <= BottleneckFinder.DISK_BOUND)
            .median(Signal.BROKER_IO_AWAIT.key());
    if (busy.size() >= MIN_SECONDS
        && await
            >= (usual.isPresent() ? MIN_AWAIT_FACTOR * usual.getAsDouble() : SLOW_AWAIT_SECONDS)
        && await > 0) {
      String compression =
          view.drill().workload().producer().getOrDefault("compression.type", "none");
      collector.raise(
          RiskId.DISK_BOUND,
          Risk.Severity.HIGH,
          new RiskEvidence.DiskBound(busy.seconds(), await, usual, !compression.equals("none")));
    }
  }

  private void replicasBehind() {
    String behind = Signal.BROKER_UNDER_REPLICATED.key();
    if (!collector.requireSignal(RiskId.REPLICAS_BEHIND, Signal.BROKER_UNDER_REPLICATED)) {
      return;
    }
    // A broker that a fault stopped needs a while to get back in sync.
    List<FaultRecord> outages =
        view.stored().faults().stream()
            .filter(fault -> view.drill().faults().get(fault.fault()).kind().mayStopBroker())
            .toList();
    SeriesSlice rows =
        collector
            .faultFreeRows
            .above(behind, 0)
            .where(row -> {
              double at = view.stored().series().elapsed(row);
              return outages.stream()
                  .noneMatch(fault ->
                      at > fault.begun()
                          && at < Objects.requireNonNullElse(fault.undone(), at) + 60);
            });
    if (rows.size() >= MIN_SECONDS) {

      collector.raise(
          RiskId.REPLICAS_BEHIND,
          Risk.Severity.HIGH,
          new RiskEvidence.ReplicasBehind(
              Math.round(rows.max(behind).orElseThrow()),
              rows.seconds(),
              view.total().load().lastError() != null));
    }
  }

  private void swapping() {
    double swap =
        collector.requireSignal(RiskId.SWAPPING, Signal.BROKER_SWAP)
            ? collector.faultFreeRows.max(Signal.BROKER_SWAP.key()).orElseThrow()
            : 0;
    if (swap >= Bytes.MB) {
      double growth = swap - view.rows().values(Signal.BROKER_SWAP.key()).min().orElseThrow();
      collector.raise(
          RiskId.SWAPPING,
          growth >= Bytes.MB ? Risk.Severity.HIGH : Risk.Severity.LOW,
          new RiskEvidence.Swapping(
              swap, growth >= Bytes.MB ? OptionalDouble.of(growth) : OptionalDouble.empty()));
    }
  }

  private void hostLimits() {
    EnvironmentInfo environment = view.stored().environment();
    Long files = environment == null ? null : environment.kafka().openFilesLimit();
    Integer partitions = environment == null ? null : environment.kafka().partitionsPerBroker();
    if (files == null) {
      collector.lacks(RiskId.HOST_LIMITS, MissingEvidence.Kind.OPEN_FILES_LIMIT);
    } else if (files < MIN_OPEN_FILES) {
      collector.raise(RiskId.HOST_LIMITS, Risk.Severity.LOW, new RiskEvidence.FewOpenFiles(files));
    }
    if (partitions != null && partitions > MAX_REPLICAS_PER_BROKER) {
      collector.raise(
          RiskId.HOST_LIMITS, Risk.Severity.MEDIUM, new RiskEvidence.ManyReplicas(partitions));
    }
  }

  /**
   * Small batches matter only at a high rate, if the drill file set the batching or the load fell
   * short.
   */
  private void smallBatches() {
    Map<String, String> producer = view.drill().workload().producer();
    SeriesSlice busiest =
        collector.faultFreeRows.above(
            Signal.LOAD_RATE.key(),
            0.8 * collector.faultFreeRows.max(Signal.LOAD_RATE.key()).orElse(0));
    OptionalDouble batch = busiest.median(Gauge.BATCH_BYTES.key());
    if (batch.isEmpty()) {
      collector.lacks(RiskId.SMALL_BATCHES, MissingEvidence.Kind.BATCHES);
      return;
    }
    double size = RunView.numericSetting(producer, "batch.size").orElse(16 * Bytes.KB);
    double rate = busiest.mean(Signal.LOAD_RATE.key()).orElse(0);
    boolean fellShort = busiest.mean(Signal.LOAD_SHORTFALL.key()).orElse(0) > 0.05 * rate;
    boolean configured = producer.containsKey("batch.size") || producer.containsKey("linger.ms");
    if (rate >= 1000 && batch.getAsDouble() < size / 10 && (configured || fellShort)) {
      double linger = RunView.numericSetting(producer, "linger.ms").orElse(0);
      collector.raise(
          RiskId.SMALL_BATCHES,
          fellShort ? Risk.Severity.MEDIUM : Risk.Severity.LOW,
          new RiskEvidence.SmallBatches(
              rate, batch.getAsDouble(), size, Math.round(Math.max(50, 2 * linger))));
    }
  }

  private void retention() {

    StorageLimits storage = new StorageLimits(view);
    EnvironmentInfo environment = view.stored().environment();
    if (environment == null || environment.kafka().topics().isEmpty()) {
      collector.lacks(RiskId.RETENTION_RISK, MissingEvidence.Kind.RETENTION);
    }
    for (String group : view.groups()) {
      long vanished = view.total().group(group).count(GroupTally.Counter.VANISHED);
      String topic =
          view.drill().topicsOf(group).stream()
              .min(Comparator.comparingDouble(storage::retentionSeconds))
              .orElseThrow();
      double retention = storage.retentionSeconds(topic);
      double inflow = view.normalInflow(group);
      double age =
          Math.max(
              view.rows().max(Signal.LAG_AGE.key(group)).orElse(0),
              inflow > 0 ? view.peakLag(group).orElse(0) / inflow : 0);
      long suggestedMillis = Math.round(Math.max(1, Math.ceil(4 * age / 3600))) * 3_600_000;
      if (vanished > 0) {
        collector.raise(
            RiskId.RETENTION_RISK,
            Risk.Severity.HIGH,
            new RiskEvidence.DeletedUnread(group, topic, vanished, suggestedMillis));
      } else if (retention < 2 * age) {
        collector.raise(
            RiskId.RETENTION_RISK,
            retention < age ? Risk.Severity.HIGH : Risk.Severity.MEDIUM,
            new RiskEvidence.ShortRetention(group, topic, age, retention, suggestedMillis));
      }
    }
  }
}
