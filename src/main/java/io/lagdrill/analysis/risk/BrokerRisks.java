package io.lagdrill.analysis.risk;

import io.lagdrill.analysis.capacity.DrainFitter;
import io.lagdrill.analysis.capacity.StorageLimits;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.RiskId;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.journal.EnvironmentInfo;
import io.lagdrill.journal.FaultRecord;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;

/** Risks on the brokers and their hosts. */
record BrokerRisks(RiskCollector collector, RunView view) {
  private static final int LASTING_SECONDS = 5;
  private static final double RISEN = 1.5;
  private static final double SLOW_DISK_SECONDS = 0.02;
  private static final int OPEN_FILES = 65_536;
  private static final int PARTITIONS_A_BROKER = 4000;

  BrokerRisks(RiskCollector collector) {
    this(collector, collector.view);
  }

  void look() {
    diskBound();
    replicasBehind();
    swapping();
    hostLimits();
    smallBatches();
    retention();
  }

  private void diskBound() {
    String util = Signal.BROKER_IO_UTIL.key();
    if (!collector.reads(RiskId.DISK_BOUND, Signal.BROKER_IO_UTIL)
        || !collector.reads(RiskId.DISK_BOUND, Signal.BROKER_IO_AWAIT)) {
      return;
    }
    SeriesSlice busy = collector.calm.above(util, DrainFitter.DISK_BOUND);
    double await = busy.median(Signal.BROKER_IO_AWAIT.key()).orElse(0);
    OptionalDouble usual =
        view.rows()
            .where(row -> view.value(util, row) <= DrainFitter.DISK_BOUND)
            .median(Signal.BROKER_IO_AWAIT.key());
    if (busy.size() >= LASTING_SECONDS
        && await >= (usual.isPresent() ? RISEN * usual.getAsDouble() : SLOW_DISK_SECONDS)
        && await > 0) {
      collector.raise(
          RiskId.DISK_BOUND,
          Risk.Severity.HIGH,
          "A broker's disk is saturated",
          "broker.io_util was over 90%% for %s, with await at %s%s"
              .formatted(
                  HumanFormat.seconds(Math.rint(busy.seconds())),
                  HumanFormat.seconds(await),
                  usual.isPresent()
                      ? " against " + HumanFormat.seconds(usual.getAsDouble()) + " otherwise"
                      : ""),
          (view.drill()
                      .workload()
                      .producer()
                      .getOrDefault("compression.type", "none")
                      .equals("none")
                  ? "Set compression.type to lz4 or zstd, then add"
                  : "Add")
              + " brokers or faster disks, and shorten retention.");
    }
  }

  private void replicasBehind() {
    String behind = Signal.BROKER_UNDER_REPLICATED.key();
    if (!collector.reads(RiskId.REPLICAS_BEHIND, Signal.BROKER_UNDER_REPLICATED)) {
      return;
    }
    // A broker that a fault took away needs a while to get back in sync.
    List<FaultRecord> outages =
        view.stored().faults().stream()
            .filter(fault -> view.drill().faults().get(fault.fault()).kind().mayStopBroker())
            .toList();
    SeriesSlice rows =
        collector
            .calm
            .above(behind, 0)
            .where(
                row -> {
                  double at = view.stored().series().elapsed(row);
                  return outages.stream()
                      .noneMatch(
                          fault ->
                              at > fault.begun()
                                  && at < Objects.requireNonNullElse(fault.undone(), at) + 60);
                });
    if (rows.size() >= LASTING_SECONDS) {
      String refused = view.total().load().lastError();
      collector.raise(
          RiskId.REPLICAS_BEHIND,
          Risk.Severity.HIGH,
          "Replicas fall behind",
          "up to %s had a replica out of sync, for %s in all%s"
              .formatted(
                  HumanFormat.many(Math.round(rows.max(behind).orElseThrow()), "partition"),
                  HumanFormat.seconds(Math.rint(rows.seconds())),
                  refused == null ? "" : ", and some sends failed"),
          "Check the disk and network of the broker that lags, raise num.replica.fetchers, and"
              + " spread the load over more brokers.");
    }
  }

  private void swapping() {
    double swap =
        collector.reads(RiskId.SWAPPING, Signal.BROKER_SWAP)
            ? collector.calm.max(Signal.BROKER_SWAP.key()).orElseThrow()
            : 0;
    if (swap >= Bytes.MB) {
      double growth = swap - view.rows().values(Signal.BROKER_SWAP.key()).min().orElseThrow();
      collector.raise(
          RiskId.SWAPPING,
          growth >= Bytes.MB ? Risk.Severity.HIGH : Risk.Severity.LOW,
          "A broker's host uses swap",
          "%s of swap was in use, %s"
              .formatted(
                  HumanFormat.bytes(swap),
                  growth >= Bytes.MB
                      ? HumanFormat.bytes(growth) + " of it taken during the drill"
                      : "and did not grow"),
          "Set vm.swappiness=1, and keep the broker's heap near 6GB so that the rest of the memory"
              + " is page cache.");
    }
  }

  private void hostLimits() {
    EnvironmentInfo environment = view.stored().environment();
    Long files = environment == null ? null : environment.kafka().openFilesLimit();
    Integer partitions = environment == null ? null : environment.kafka().partitionsPerBroker();
    if (files == null) {
      collector.lacks(
          RiskId.HOST_LIMITS,
          "the brokers' limit of open files could not be read; metrics.jmx gives it");
    } else if (files < OPEN_FILES) {
      collector.raise(
          RiskId.HOST_LIMITS,
          Risk.Severity.LOW,
          "A broker's host limits are tight",
          "a broker may open %s files, and a backlog keeps many segments open"
              .formatted(HumanFormat.exact(files)),
          "Raise the brokers' limit of open files to 100,000 or more (LimitNOFILE under systemd).");
    }
    if (partitions != null && partitions > PARTITIONS_A_BROKER) {
      collector.raise(
          RiskId.HOST_LIMITS,
          Risk.Severity.MEDIUM,
          "A broker's host limits are tight",
          "a broker holds %s replicas".formatted(HumanFormat.exact(partitions)),
          "Keep each broker under 4,000 replicas, with fewer partitions or more brokers.");
    }
  }

  /** Small batches are harmless at a low rate, and no news where lagdrill chose the settings. */
  private void smallBatches() {
    Map<String, String> producer = view.drill().workload().producer();
    SeriesSlice busiest =
        collector.calm.above(
            Signal.LOAD_RATE.key(), 0.8 * collector.calm.max(Signal.LOAD_RATE.key()).orElse(0));
    OptionalDouble batch = busiest.median(Gauge.BATCH_BYTES.key());
    if (batch.isEmpty()) {
      collector.lacks(RiskId.SMALL_BATCHES, "no batches were sent");
      return;
    }
    double size = RunView.number(producer, "batch.size").orElse(16 * Bytes.KB);
    double rate = busiest.mean(Signal.LOAD_RATE.key()).orElse(0);
    boolean fellShort = busiest.mean(Signal.LOAD_SHORTFALL.key()).orElse(0) > 0.05 * rate;
    boolean chosen = producer.containsKey("batch.size") || producer.containsKey("linger.ms");
    if (rate >= 1000 && batch.getAsDouble() < size / 10 && (chosen || fellShort)) {
      collector.raise(
          RiskId.SMALL_BATCHES,
          fellShort ? Risk.Severity.MEDIUM : Risk.Severity.LOW,
          "Producers send small batches",
          "at %s, a batch held %s of the %s that it could"
              .formatted(
                  HumanFormat.rate(rate),
                  HumanFormat.bytes(batch.getAsDouble()),
                  HumanFormat.bytes(size)),
          "Raise linger.ms to %d and compress with lz4: fewer, fuller requests cost the brokers less."
              .formatted(
                  Math.round(Math.max(50, 2 * RunView.number(producer, "linger.ms").orElse(0)))));
    }
  }

  private void retention() {
    String title = "Retention can delete the backlog unread";
    StorageLimits storage = new StorageLimits(view);
    EnvironmentInfo environment = view.stored().environment();
    if (environment == null || environment.kafka().topics().isEmpty()) {
      collector.lacks(RiskId.RETENTION_RISK, "the topics' retention could not be read");
    }
    for (String group : view.groups()) {
      long vanished = view.total().group(group).count(GroupTally.Counter.VANISHED);
      String topic =
          view.drill().topicsOf(group).stream()
              .min(Comparator.comparingDouble(storage::keeps))
              .orElseThrow();
      double keeps = storage.keeps(topic);
      double inflow = view.normalInflow(group);
      double age =
          Math.max(
              view.rows().max(Signal.LAG_AGE.key(group)).orElse(0),
              inflow > 0 ? view.peakLag(group).orElse(0) / inflow : 0);
      String advice =
          "Raise retention.ms of %s to %d or more, with retention.bytes to match, or drain sooner."
              .formatted(topic, Math.round(Math.max(1, Math.ceil(4 * age / 3600))) * 3_600_000);
      if (vanished > 0) {
        collector.raise(
            RiskId.RETENTION_RISK,
            Risk.Severity.HIGH,
            title,
            "%s messages were deleted before %s read them"
                .formatted(HumanFormat.exact(vanished), group),
            advice);
      } else if (keeps < 2 * age) {
        collector.raise(
            RiskId.RETENTION_RISK,
            keeps < age ? Risk.Severity.HIGH : Risk.Severity.MEDIUM,
            title,
            "the backlog of %s stands for %s of normal traffic, and %s keeps %s"
                .formatted(group, HumanFormat.seconds(age), topic, HumanFormat.seconds(keeps)),
            advice);
      }
    }
  }
}
