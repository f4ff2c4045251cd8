package io.lagdrill.analysis;

import io.lagdrill.drill.RiskId;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.journal.Rig;
import io.lagdrill.protocol.GroupTally;
import io.lagdrill.signal.Gauge;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Bytes;
import io.lagdrill.unit.Human;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;

/** Risks on the brokers and their hosts. */
record BrokerRisks(Evidence evidence, Facts facts) {
  private static final int LASTING_SECONDS = 5;
  private static final double RISEN = 1.5;
  private static final double SLOW_DISK_SECONDS = 0.02;
  private static final int OPEN_FILES = 65_536;
  private static final int PARTITIONS_A_BROKER = 4000;

  BrokerRisks(Evidence evidence) {
    this(evidence, evidence.facts);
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
    if (!evidence.reads(RiskId.DISK_BOUND, Signal.BROKER_IO_UTIL)
        || !evidence.reads(RiskId.DISK_BOUND, Signal.BROKER_IO_AWAIT)) {
      return;
    }
    Rows busy = evidence.calm.above(util, Fitting.DISK_BOUND);
    double await = busy.median(Signal.BROKER_IO_AWAIT.key()).orElse(0);
    OptionalDouble usual =
        facts
            .rows()
            .where(row -> facts.value(util, row) <= Fitting.DISK_BOUND)
            .median(Signal.BROKER_IO_AWAIT.key());
    if (busy.size() >= LASTING_SECONDS
        && await >= (usual.isPresent() ? RISEN * usual.getAsDouble() : SLOW_DISK_SECONDS)
        && await > 0) {
      evidence.raise(
          RiskId.DISK_BOUND,
          Risk.Severity.HIGH,
          "A broker's disk is saturated",
          "broker.io_util was over 90%% for %s, with await at %s%s"
              .formatted(
                  Human.seconds(Math.rint(busy.seconds())),
                  Human.seconds(await),
                  usual.isPresent()
                      ? " against " + Human.seconds(usual.getAsDouble()) + " otherwise"
                      : ""),
          (facts
                      .drill()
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
    if (!evidence.reads(RiskId.REPLICAS_BEHIND, Signal.BROKER_UNDER_REPLICATED)) {
      return;
    }
    // A broker that a fault took away needs a while to get back in sync.
    List<FaultRecord> outages =
        facts.run().faults().stream()
            .filter(fault -> facts.drill().faults().get(fault.fault()).kind().mayStopBroker())
            .toList();
    Rows rows =
        evidence
            .calm
            .above(behind, 0)
            .where(
                row -> {
                  double at = facts.run().series().elapsed(row);
                  return outages.stream()
                      .noneMatch(
                          fault ->
                              at > fault.begun()
                                  && at < Objects.requireNonNullElse(fault.undone(), at) + 60);
                });
    if (rows.size() >= LASTING_SECONDS) {
      String refused = facts.total().load().lastError();
      evidence.raise(
          RiskId.REPLICAS_BEHIND,
          Risk.Severity.HIGH,
          "Replicas fall behind",
          "up to %s had a replica out of sync, for %s in all%s"
              .formatted(
                  Human.many(Math.round(rows.max(behind).orElseThrow()), "partition"),
                  Human.seconds(Math.rint(rows.seconds())),
                  refused == null ? "" : ", and some sends failed"),
          "Check the disk and network of the broker that lags, raise num.replica.fetchers, and"
              + " spread the load over more brokers.");
    }
  }

  private void swapping() {
    double swap =
        evidence.reads(RiskId.SWAPPING, Signal.BROKER_SWAP)
            ? evidence.calm.max(Signal.BROKER_SWAP.key()).orElseThrow()
            : 0;
    if (swap >= Bytes.MB) {
      double growth = swap - facts.rows().values(Signal.BROKER_SWAP.key()).min().orElseThrow();
      evidence.raise(
          RiskId.SWAPPING,
          growth >= Bytes.MB ? Risk.Severity.HIGH : Risk.Severity.LOW,
          "A broker's host uses swap",
          "%s of swap was in use, %s"
              .formatted(
                  Human.bytes(swap),
                  growth >= Bytes.MB
                      ? Human.bytes(growth) + " of it taken during the drill"
                      : "and did not grow"),
          "Set vm.swappiness=1, and keep the broker's heap near 6GB so that the rest of the memory"
              + " is page cache.");
    }
  }

  private void hostLimits() {
    Rig rig = facts.run().rig();
    Long files = rig == null ? null : rig.kafka().openFilesLimit();
    Integer partitions = rig == null ? null : rig.kafka().partitionsPerBroker();
    if (files == null) {
      evidence.lacks(
          RiskId.HOST_LIMITS,
          "the brokers' limit of open files could not be read; metrics.jmx gives it");
    } else if (files < OPEN_FILES) {
      evidence.raise(
          RiskId.HOST_LIMITS,
          Risk.Severity.LOW,
          "A broker's host limits are tight",
          "a broker may open %s files, and a backlog keeps many segments open"
              .formatted(Human.exact(files)),
          "Raise the brokers' limit of open files to 100,000 or more (LimitNOFILE under systemd).");
    }
    if (partitions != null && partitions > PARTITIONS_A_BROKER) {
      evidence.raise(
          RiskId.HOST_LIMITS,
          Risk.Severity.MEDIUM,
          "A broker's host limits are tight",
          "a broker holds %s replicas".formatted(Human.exact(partitions)),
          "Keep each broker under 4,000 replicas, with fewer partitions or more brokers.");
    }
  }

  /** Small batches are harmless at a low rate, and no news where lagdrill chose the settings. */
  private void smallBatches() {
    Map<String, String> producer = facts.drill().workload().producer();
    Rows busiest =
        evidence.calm.above(
            Signal.LOAD_RATE.key(), 0.8 * evidence.calm.max(Signal.LOAD_RATE.key()).orElse(0));
    OptionalDouble batch = busiest.median(Gauge.BATCH_BYTES.key());
    if (batch.isEmpty()) {
      evidence.lacks(RiskId.SMALL_BATCHES, "no batches were sent");
      return;
    }
    double size = Facts.number(producer, "batch.size").orElse(16 * Bytes.KB);
    double rate = busiest.mean(Signal.LOAD_RATE.key()).orElse(0);
    boolean fellShort = busiest.mean(Signal.LOAD_SHORTFALL.key()).orElse(0) > 0.05 * rate;
    boolean chosen = producer.containsKey("batch.size") || producer.containsKey("linger.ms");
    if (rate >= 1000 && batch.getAsDouble() < size / 10 && (chosen || fellShort)) {
      evidence.raise(
          RiskId.SMALL_BATCHES,
          fellShort ? Risk.Severity.MEDIUM : Risk.Severity.LOW,
          "Producers send small batches",
          "at %s, a batch held %s of the %s that it could"
              .formatted(Human.rate(rate), Human.bytes(batch.getAsDouble()), Human.bytes(size)),
          "Raise linger.ms to %d and compress with lz4: fewer, fuller requests cost the brokers less."
              .formatted(
                  Math.round(Math.max(50, 2 * Facts.number(producer, "linger.ms").orElse(0)))));
    }
  }

  private void retention() {
    String title = "Retention can delete the backlog unread";
    Room room = new Room(facts);
    Rig rig = facts.run().rig();
    if (rig == null || rig.kafka().topics().isEmpty()) {
      evidence.lacks(RiskId.RETENTION_RISK, "the topics' retention could not be read");
    }
    for (String group : facts.groups()) {
      long vanished = facts.total().group(group).count(GroupTally.Counter.VANISHED);
      String topic =
          facts.drill().topicsOf(group).stream()
              .min(Comparator.comparingDouble(room::keeps))
              .orElseThrow();
      double keeps = room.keeps(topic);
      double inflow = facts.normalInflow(group);
      double age =
          Math.max(
              facts.rows().max(Signal.LAG_AGE.key(group)).orElse(0),
              inflow > 0 ? facts.peakLag(group).orElse(0) / inflow : 0);
      String advice =
          "Raise retention.ms of %s to %d or more, with retention.bytes to match, or drain sooner."
              .formatted(topic, Math.round(Math.max(1, Math.ceil(4 * age / 3600))) * 3_600_000);
      if (vanished > 0) {
        evidence.raise(
            RiskId.RETENTION_RISK,
            Risk.Severity.HIGH,
            title,
            "%s messages were deleted before %s read them".formatted(Human.exact(vanished), group),
            advice);
      } else if (keeps < 2 * age) {
        evidence.raise(
            RiskId.RETENTION_RISK,
            keeps < age ? Risk.Severity.HIGH : Risk.Severity.MEDIUM,
            title,
            "the backlog of %s stands for %s of normal traffic, and %s keeps %s"
                .formatted(group, Human.seconds(age), topic, Human.seconds(keeps)),
            advice);
      }
    }
  }
}
