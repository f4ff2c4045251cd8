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

/** What a drill writes, held against the limits at which disk protection would stop it. */
final class DiskPreflight {
  /** The sandbox's {@code max_wal_size}. */
  private static final double SANDBOX_WAL = 2.0 * Bytes.GB;

  /** Estimates are not exact, so a scale that is advised leaves this much of the room in use. */
  private static final double MARGIN = 0.85;

  /** A limit, the need that is held against it, and the refusal if the need is larger. */
  private record Limit(double need, double room, String refusal) {}

  private final Drill drill;
  private final KafkaLimits facts;
  private final PhaseEstimator estimator;
  private final Map<String, Double> recordBytes = new HashMap<>();
  private final List<Limit> limits = new ArrayList<>();
  private double logical;
  private double kafkaDisk;
  private double rows;
  private double postgresDisk;
  private double kafkaRoom;
  private double postgresRoom;

  DiskPreflight(
      Drill drill, KafkaLimits facts, PhaseEstimator estimator, @Nullable Path sandboxVolume) {
    this.drill = drill;
    this.facts = facts;
    this.estimator = estimator;
    Map<List<Object>, Double> rowBytes = new HashMap<>();
    RecordSizeEstimator records = new RecordSizeEstimator(drill.workload());
    for (String topic : drill.workload().topicNames()) {
      double messages = estimator.messagesOf(topic);
      SizeMix sizes = drill.workload().sizesOf(topic);
      double each = records.of(topic, facts.codecOf(drill, topic), estimator.usualRateOf(topic));
      recordBytes.put(topic, each);
      logical += messages * sizes.meanBytes();
      kafkaDisk += messages * each * facts.replicationOf(drill, topic);
      for (String name : readersOf(topic)) {
        Group group = drill.group(name);
        if (group.writesToDatabase()) {
          double stored = messages + estimator.keptIn(topic);
          rows += stored;
          postgresDisk +=
              stored
                  * rowBytes.computeIfAbsent(
                      List.of(group.sink(), sizes),
                      key -> RowSizeEstimator.of(group.sink(), sizes));
        }
      }
    }
    for (Group group : drill.groups().values()) {
      rows += (double) group.sink().prefill();
      postgresDisk += RowSizeEstimator.prefilled(group.sink());
    }
    limitsOfServers();
    if (sandboxVolume != null) {
      limitOfSandbox(sandboxVolume);
    }
  }

  private List<String> readersOf(String topic) {
    return drill.groups().entrySet().stream()
        .filter(
            group ->
                group.getValue().topics().isEmpty() || group.getValue().topics().contains(topic))
        .map(Map.Entry::getKey)
        .toList();
  }

  private void limitsOfServers() {
    DiskProtection protection = DiskProtection.of(drill, facts.room().isPresent());
    kafkaRoom = protection.kafkaBudget();
    postgresRoom = protection.postgresBudget();
    limits.add(
        new Limit(
            kafkaDisk,
            kafkaRoom,
            kafkaSum() + budget("kafka", drill.kafka().diskBudget(), kafkaRoom)));
    limits.add(
        new Limit(
            postgresDisk,
            postgresRoom,
            postgresSum() + budget("postgres", drill.postgres().diskBudget(), postgresRoom)));
    if (facts.room().isPresent() && !drill.kafka().sandboxed()) {
      double each = facts.room().getAsDouble();
      kafkaRoom = Math.min(kafkaRoom, each * facts.brokers());
      limits.add(
          new Limit(
              kafkaDisk / facts.brokers(),
              each,
              "%s, or %s a broker, and the fullest can take %s before its disk is %s full"
                  .formatted(
                      kafkaSum(),
                      bytes(kafkaDisk / facts.brokers()),
                      bytes(each),
                      HumanFormat.share(DiskProtection.FULL))));
    }
  }

  private static String budget(String section, @Nullable Bytes declared, double budget) {
    return declared != null
        ? ", and %s.disk_budget is %s".formatted(section, bytes(budget))
        : "; its free space cannot be read, so %s.disk_budget is %s until you set it"
            .formatted(section, bytes(budget));
  }

  /** The sandbox's servers share one volume, and its database's log is on it too. */
  private void limitOfSandbox(Path volume) {
    double free;
    try {
      free = (double) Files.getFileStore(volume).getUsableSpace();
    } catch (IOException e) {
      throw new DrillException("cannot read the free space of " + volume, e);
    }
    double room = Math.max(0, free - DiskProtection.SANDBOX_RESERVE);
    List<String> sums = new ArrayList<>();
    double need = 0;
    double log = 0;
    if (drill.kafka().sandboxed()) {
      kafkaRoom = Math.min(kafkaRoom, room);
      need += kafkaDisk;
      sums.add(kafkaSum());
    }
    if (drill.postgres().sandboxed() && rows > 0) {
      postgresRoom = Math.min(postgresRoom, room);
      need += postgresDisk;
      log = Math.min(SANDBOX_WAL, postgresDisk);
      sums.add(postgresSum() + " and " + bytes(log) + " of log");
    }
    // At a smaller scale the log is either as large as now, or shrinks with the tables.
    double roomForData =
        log == 0 ? room : Math.max(room - log, room * need / (need + postgresDisk));
    limits.add(
        new Limit(
            need,
            roomForData,
            "the sandbox needs %s, and its disk has %s free, of which %s must stay: %s"
                .formatted(
                    bytes(need + log),
                    bytes(free),
                    bytes(DiskProtection.SANDBOX_RESERVE),
                    String.join("; ", sums))));
  }

  private String kafkaSum() {
    double messages = estimator.sum(PhaseEstimator.PhaseEstimate::messages);
    return "Kafka gets %s messages x %s = %s, which is %s on disk after compression and replication"
        .formatted(
            HumanFormat.count(messages),
            bytes(messages == 0 ? 0 : logical / messages),
            bytes(logical),
            bytes(kafkaDisk));
  }

  private String postgresSum() {
    return "Postgres gets %s rows x %s = %s"
        .formatted(
            HumanFormat.count(rows),
            bytes(rows == 0 ? 0 : postgresDisk / rows),
            bytes(postgresDisk));
  }

  /** Takes the {@code --scale} that the drill has already, to advise one in its place. */
  void check(double scale, PlanFindings findings) {
    double fits = 1;
    for (Limit limit : limits) {
      if (limit.need > limit.room) {
        findings.refuse("%s", limit.refusal);
        fits = Math.min(fits, limit.room / limit.need);
      } else if (limit.need > limit.room * MARGIN) {
        findings.warn("disk protection may stop the run: %s", limit.refusal);
      }
    }
    if (fits > 0 && fits < 1) {
      BigDecimal advised =
          BigDecimal.valueOf(scale * fits * MARGIN).round(new MathContext(2, RoundingMode.DOWN));
      findings.refuse("it would fit with --scale %s", advised.stripTrailingZeros().toPlainString());
    }
  }

  Plan.Kafka kafka() {
    double in = 0;
    double out = 0;
    Map<String, Integer> readers = new HashMap<>();
    for (PhaseEstimator.PhaseEstimate estimate : estimator.phases()) {
      double legIn = 0;
      double legOut = 0;
      for (Map.Entry<String, Double> share : estimate.shares().entrySet()) {
        double wire =
            estimate.rate() * share.getValue() * recordBytes.getOrDefault(share.getKey(), 0.0);
        int replicas = facts.replicationOf(drill, share.getKey());
        legIn += wire * replicas;
        legOut +=
            wire
                * (replicas
                    - 1
                    + readers.computeIfAbsent(share.getKey(), topic -> readersOf(topic).size()));
      }
      in = Math.max(in, legIn);
      out = Math.max(out, legOut);
    }
    return new Plan.Kafka(
        facts.brokers(),
        drill.workload().topics().values().stream().mapToInt(Topic::partitions).sum(),
        Math.round(estimator.sum(PhaseEstimator.PhaseEstimate::messages)),
        Math.round(logical),
        Math.round(kafkaDisk),
        Math.round(kafkaDisk / facts.brokers()),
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
