package io.lagdrill.plan;

import static io.lagdrill.core.unit.HumanFormat.bytes;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Topic;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.infra.postgres.RowSizeEstimator;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Estimates what a drill writes, and checks it against the limits of disk protection. */
final class DiskPreflight {
  /** The sandbox's {@code max_wal_size}. */
  private static final double SANDBOX_WAL_BYTES = 2.0 * Bytes.GB;

  /**
   * Estimates are not exact, so using more than this share of a limit draws a warning, and an
   * advised scale aims for this share.
   */
  private static final double SAFE_SHARE = 0.85;

  /** The bytes needed and the bytes available under one limit, with the text that explains both. */
  private record Limit(double need, double room, String refusal) {}

  private final Drill drill;
  private final KafkaLimits kafkaLimits;
  private final PhaseEstimator estimator;
  private final Map<String, Double> recordBytes = new HashMap<>();
  private final List<Limit> limits = new ArrayList<>();
  private double logicalBytes;
  private double kafkaDisk;
  private double rows;
  private double postgresDisk;
  private double kafkaRoom;
  private double postgresRoom;

  DiskPreflight(
      Drill drill,
      KafkaLimits kafkaLimits,
      PhaseEstimator estimator,
      @Nullable Path sandboxVolume) {
    this.drill = drill;
    this.kafkaLimits = kafkaLimits;
    this.estimator = estimator;
    Map<List<Object>, Double> rowBytes = new HashMap<>();
    RecordSizeEstimator records = new RecordSizeEstimator(drill.workload());
    for (String topic : drill.workload().topicNames()) {
      double messages = estimator.messagesOf(topic);
      SizeMix sizes = drill.workload().sizesOf(topic);
      double bytesPerRecord =
          records.of(topic, kafkaLimits.codecOf(drill, topic), estimator.usualRateOf(topic));
      recordBytes.put(topic, bytesPerRecord);
      logicalBytes += messages * sizes.meanBytes();
      kafkaDisk += messages * bytesPerRecord * kafkaLimits.replicationOf(drill, topic);
      for (String name : readersOf(topic)) {
        Group group = drill.group(name);
        if (group.writesToDatabase()) {
          double stored = messages + estimator.existingMessagesIn(topic);
          rows += stored;
          postgresDisk +=
              stored
                  * rowBytes.computeIfAbsent(
                      List.of(group.sink(), sizes),
                      key -> RowSizeEstimator.bytesPerRow(group.sink(), sizes));
        }
      }
    }
    for (Group group : drill.groups().values()) {
      rows += (double) group.sink().prefill();
      postgresDisk += RowSizeEstimator.prefillBytes(group.sink());
    }
    kafkaDisk +=
        drill.canaries().values().stream()
                .mapToDouble(canary -> canary.perSecond() * canary.kafkaBytes())
                .sum()
            * estimator.sum(PhaseEstimator.PhaseEstimate::seconds)
            * drill.canaryReplication(kafkaLimits.brokers());
    addServerLimits();
    if (sandboxVolume != null) {
      addSandboxLimit(sandboxVolume);
    }
  }

  private List<String> readersOf(String topic) {
    return drill.groups().entrySet().stream()
        .filter(group ->
            group.getValue().topics().isEmpty() || group.getValue().topics().contains(topic))
        .map(Map.Entry::getKey)
        .toList();
  }

  private void addServerLimits() {
    DiskProtection protection = DiskProtection.of(drill, kafkaLimits.room().isPresent());
    kafkaRoom = protection.kafkaBudget();
    postgresRoom = protection.postgresBudget();
    limits.add(
        new Limit(
            kafkaDisk,
            kafkaRoom,
            describeKafkaNeed() + describeBudget("kafka", drill.kafka().diskBudget(), kafkaRoom)));
    limits.add(
        new Limit(
            postgresDisk,
            postgresRoom,
            describePostgresNeed()
                + describeBudget("postgres", drill.postgres().diskBudget(), postgresRoom)));
    if (kafkaLimits.room().isPresent() && !drill.kafka().sandboxed()) {
      double brokerRoom = kafkaLimits.room().getAsDouble();
      kafkaRoom = Math.min(kafkaRoom, brokerRoom * kafkaLimits.brokers());
      limits.add(
          new Limit(
              kafkaDisk / kafkaLimits.brokers(),
              brokerRoom,
              "%s, or %s on each broker, and the fullest can take %s before its disk is %s full"
                  .formatted(
                      describeKafkaNeed(),
                      bytes(kafkaDisk / kafkaLimits.brokers()),
                      bytes(brokerRoom),
                      HumanFormat.share(DiskProtection.MAX_DISK_USED))));
    }
  }

  private static String describeBudget(String section, @Nullable Bytes declared, double budget) {
    return declared != null
        ? ", and %s.disk_budget is %s".formatted(section, bytes(budget))
        : "; its free space cannot be read, so %s.disk_budget is %s until you set it"
            .formatted(section, bytes(budget));
  }

  /** The sandbox's servers share one volume, which also holds the write-ahead log. */
  private void addSandboxLimit(Path volume) {
    double free;
    try {
      free = (double) Files.getFileStore(volume).getUsableSpace();
    } catch (IOException e) {
      throw new DrillException("cannot read the free space of " + volume, e);
    }
    double room = Math.max(0, free - DiskProtection.SANDBOX_RESERVE);
    List<String> needs = new ArrayList<>();
    double need = 0;
    double wal = 0;
    if (drill.kafka().sandboxed()) {
      kafkaRoom = Math.min(kafkaRoom, room);
      need += kafkaDisk;
      needs.add(describeKafkaNeed());
    }
    if (drill.postgres().sandboxed() && rows > 0) {
      postgresRoom = Math.min(postgresRoom, room);
      need += postgresDisk;
      wal = Math.min(SANDBOX_WAL_BYTES, postgresDisk);
      needs.add(describePostgresNeed() + " and " + bytes(wal) + " of write-ahead log");
    }
    // At a smaller scale the log is either as large as now, or shrinks with the tables.
    double roomForData =
        wal == 0 ? room : Math.max(room - wal, room * need / (need + postgresDisk));
    limits.add(
        new Limit(
            need,
            roomForData,
            "the sandbox needs %s, and its disk has %s free, of which %s must stay free: %s"
                .formatted(
                    bytes(need + wal),
                    bytes(free),
                    bytes(DiskProtection.SANDBOX_RESERVE),
                    String.join("; ", needs))));
  }

  private String describeKafkaNeed() {
    double messages = estimator.sum(PhaseEstimator.PhaseEstimate::messages);
    return "Kafka gets %s messages x %s = %s, which is %s on disk after compression and replication"
        .formatted(
            HumanFormat.count(messages),
            bytes(messages == 0 ? 0 : logicalBytes / messages),
            bytes(logicalBytes),
            bytes(kafkaDisk));
  }

  private String describePostgresNeed() {
    return "Postgres gets %s rows x %s = %s"
        .formatted(
            HumanFormat.count(rows),
            bytes(rows == 0 ? 0 : postgresDisk / rows),
            bytes(postgresDisk));
  }

  /**
   * Refuses a drill that does not fit, and advises a {@code --scale} to replace the current one.
   */
  void check(double scale, PlanFindings findings) {
    double fittingShare = 1;
    for (Limit limit : limits) {
      if (limit.need > limit.room) {
        findings.refuse("%s", limit.refusal);
        fittingShare = Math.min(fittingShare, limit.room / limit.need);
      } else if (limit.need > limit.room * SAFE_SHARE) {
        findings.warn("disk protection may stop the run: %s", limit.refusal);
      }
    }
    if (fittingShare > 0 && fittingShare < 1) {
      BigDecimal advised =
          BigDecimal.valueOf(scale * fittingShare * SAFE_SHARE)
              .round(new MathContext(2, RoundingMode.DOWN));
      findings.refuse("it would fit with --scale %s", advised.stripTrailingZeros().toPlainString());
    }
  }

  Plan.Kafka kafka() {
    double in = 0;
    double out = 0;
    Map<String, Integer> readers = new HashMap<>();
    for (PhaseEstimator.PhaseEstimate estimate : estimator.phases()) {
      double phaseIn = 0;
      double phaseOut = 0;
      for (Map.Entry<String, Double> share : estimate.shares().entrySet()) {
        double bytesPerSecond =
            estimate.rate() * share.getValue() * recordBytes.getOrDefault(share.getKey(), 0.0);
        int replicas = kafkaLimits.replicationOf(drill, share.getKey());
        phaseIn += bytesPerSecond * replicas;
        phaseOut +=
            bytesPerSecond
                * (replicas
                    - 1
                    + readers.computeIfAbsent(share.getKey(), topic -> readersOf(topic).size()));
      }
      in = Math.max(in, phaseIn);
      out = Math.max(out, phaseOut);
    }
    return new Plan.Kafka(
        kafkaLimits.brokers(),
        drill.workload().topics().values().stream().mapToInt(Topic::partitions).sum(),
        Math.round(estimator.sum(PhaseEstimator.PhaseEstimate::messages)),
        Math.round(logicalBytes),
        Math.round(kafkaDisk),
        Math.round(kafkaDisk / kafkaLimits.brokers()),
        ifLimited(kafkaRoom),
        Math.round(in),
        Math.round(out));
  }

  Plan.Postgres postgres(int connections, @Nullable Integer freeConnections) {
    return new Plan.Postgres(
        Math.round(rows),
        Math.round(postgresDisk),
        ifLimited(postgresRoom),
        connections,
        freeConnections);
  }

  private static @Nullable Long ifLimited(double room) {
    return Double.isFinite(room) ? Math.round(room) : null;
  }
}
