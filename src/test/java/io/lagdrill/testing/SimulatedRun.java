package io.lagdrill.testing;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.SessionState;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.file.DrillOverrides;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.drill.file.SearchDrills;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.LatencyHistogram;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.engine.simulation.SimulatedCluster;
import io.lagdrill.engine.simulation.Simulation;
import io.lagdrill.journal.AuditRecord;
import io.lagdrill.journal.CanaryRow;
import io.lagdrill.journal.EnvironmentInfo;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.journal.JournalWriter;
import io.lagdrill.journal.PartitionRow;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunHeader;
import io.lagdrill.journal.RunProgress;
import io.lagdrill.journal.TimeSeries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * A run directory from a drill on the model. As it comes, the run is healthy and its rig is sound;
 * a test changes one thing about it.
 */
public final class SimulatedRun {
  /** A minute of backlog, which the group `g` drains in half of that. */
  private static final String DRILL =
      """
      name: paper
      workload: {rate: 1k/s, sizes: 1KB, topics: {t: {partitions: 6}}}
      groups: {g: {consumers: 3}}
      phases:
        - warmup: {for: 10s}
        - backlog: {until: 120k}
        - recovery: {budget: 2m}
      """;

  public static final String SQL_SINK =
      "groups.g.sink={mode: sql, setup: CREATE TABLE t (n bigint), statement: 'INSERT INTO t VALUES"
          + " (:offset)'}";

  /** The canary `c`, which takes 3 ms unless a test says otherwise. */
  public static final String CANARY = "canaries.c={kafka: {}, rate: 100/s}";

  private static final double NONE = Double.POSITIVE_INFINITY;

  public String yaml = DRILL;
  public double drainRate = 4000;
  public double writing = 0.3;
  public double working = 0;
  public double throttled = 0;

  /** A message takes twice as long once this many are stored, and so on in a straight line. */
  public double doublingRows = NONE;

  /** Each second's speed is off by up to this share, at random. */
  public double noise = 0;

  public Long diskFreeBytes = 1L << 41;
  public Long retentionMillis = Duration.ofDays(7).toMillis();
  public double firstPartitionWeight = 1;
  public int brokers = 3;
  public int leaders = 3;
  public long openFiles = 1 << 20;
  public int rebalances = 0;
  public long lost = 0;

  /** Whether the run is that of `lagdrill safe-rate`. */
  public boolean search = false;

  public long rejected = 0;
  public long unchanged = 0;
  public double loadLimit = NONE;
  public final List<TimelineEvent> events = new ArrayList<>();
  public final List<FaultRecord> faults = new ArrayList<>();
  public String note = "the database team is watching";
  public long startedMillis = 1_800_000_000_000L;
  private final List<String> sets = new ArrayList<>();
  private final Map<String, DoubleUnaryOperator> signals = new HashMap<>();

  private DoubleUnaryOperator canaryLatency = elapsed -> 0.003;
  private final List<double[]> stops = new ArrayList<>();

  /** The share of its speed at which each group drains in the current second. */
  private double speed = 1;

  public SimulatedRun() {
    signal("client.throttled", 0);
    Arrays.stream(SessionState.values()).forEach(state -> signal(state.key("g"), 0));
    Map.of(
            "client.cpu", 0.2,
            "client.gc", 0.01,
            "broker.io_util", 0.4,
            "broker.io_await", 0.001,
            "broker.swap", 0.0,
            "broker.disk_read", 5e6,
            "broker.under_replicated", 0.0,
            "broker.net_in", 1e6,
            "group.g.db.pool_wait", 0.001,
            "gauge.batch_bytes", 15e3)
        .forEach(this::signal);
  }

  public SimulatedRun with(Consumer<SimulatedRun> change) {
    change.accept(this);
    return this;
  }

  public SimulatedRun set(String... assignments) {
    sets.addAll(List.of(assignments));
    return this;
  }

  /** Stops every group's drain in the seconds that end in (from, to]. */
  public SimulatedRun stop(double from, double to) {
    stops.add(new double[] {from, to});
    return this;
  }

  /**
   * Adds the canary `c`, with one latency for all the requests of the second that ends at a time.
   */
  public SimulatedRun canary(DoubleUnaryOperator byElapsed) {
    canaryLatency = byElapsed;
    return set(CANARY).signal("canary.c", byElapsed);
  }

  /** NaN for a signal with no source. */
  public SimulatedRun signal(String key, double value) {
    return signal(key, elapsed -> value);
  }

  public SimulatedRun signal(String key, DoubleUnaryOperator byElapsed) {
    signals.put(key, byElapsed);
    return this;
  }

  public Analysis analyse(Path parent) throws IOException {
    return Analysis.of(new RunDirectory(write(parent)).read());
  }

  /** Gives the new directory. */
  public Path write(Path parent) throws IOException {
    RunDirectory directory = new RunDirectory(Files.createTempDirectory(parent, "run"));
    LoadedDrill loaded =
        DrillLoader.load(
            Files.writeString(directory.drill(), yaml),
            new DrillOverrides(sets, 1, false),
            Map.of());
    loaded = search ? SearchDrills.of(loaded) : loaded;
    Drill drill = loaded.drill();
    Files.writeString(directory.drill(), loaded.recorded());
    JournalWriter journal = new JournalWriter(directory, text -> text);
    String id = RunNames.newId();
    journal.add(
        new RunHeader(
            RunHeader.FORMAT, "test", startedMillis, RunNames.of(drill, id, id), loaded.origin()));
    journal.add(environment(drill));
    Map<String, SimulatedCluster.Consumers> groups = new HashMap<>();
    drill
        .groups()
        .keySet()
        .forEach(name ->
            groups.put(
                name,
                new SimulatedCluster.Consumers(
                    List.of(1.0),
                    drainRate,
                    drainRate,
                    0,
                    0,
                    drainRate,
                    drained -> speed / (1 + drained / doublingRows))));
    Simulation simulation =
        new Simulation(drill, new SimulatedCluster(loadLimit, NONE, NONE, groups, this::readings));
    Map<String, Map<GroupTally.Counter, Long>> counts = new HashMap<>();
    TimeSeries.Appender series = new TimeSeries.Appender(directory, drill);
    double sampled = 0;
    Random random = new Random(1);
    for (int second = 1; simulation.state().ending() == null; second++) {
      double now = second;
      speed =
          stops.stream().anyMatch(stop -> now > stop[0] && now <= stop[1])
              ? 0
              : 1 + noise * (2 * random.nextDouble() - 1);
      EngineState before = simulation.state();
      EngineState after = simulation.tick();
      if (after.phases().size() > before.phases().size()) {
        journal.add(after);
      }
      series.add(
          second,
          Instant.ofEpochMilli(startedMillis).plusSeconds(second),
          drill.phases().get(before.current().index()).name(),
          row(drill, before, simulation.sample(), counts));
      if (!drill.canaries().isEmpty()) {
        long micros = Math.round(canaryLatency.applyAsDouble(second) * 1e6);
        CanaryRow.append(directory, List.of(new CanaryRow(second, "c", 100, 0, micros + "x100")));
      }
      if (after.ending() != null || second - sampled >= after.current().clock() * 0.05) {
        sampled = second;
        directory.add(partitions(drill, simulation.sample()));
      }
    }
    simulation.events().forEach(journal::add);
    events.forEach(journal::add);
    faults.forEach(journal::add);
    journal.add(new TimelineEvent(20, TimelineEvent.Type.NOTE, note));
    finish(directory, drill, simulation, counts);
    return directory.path();
  }

  private Map<String, Double> readings(SimulatedCluster.Flow flow) {
    Map<String, Double> values = new HashMap<>(Map.of("db.qps", flow.database()));
    signals.forEach((key, value) -> values.put(key, value.applyAsDouble(flow.elapsed())));
    return values;
  }

  private Map<String, Double> row(
      Drill drill,
      EngineState before,
      TickSample sample,
      Map<String, Map<GroupTally.Counter, Long>> counts) {
    Map<String, Double> values = new HashMap<>();
    sample.readings().forEach((key, reading) -> values.put(key, reading.value()));
    values.put(
        Gauge.KAFKA_WRITTEN.key(),
        sample.load().sent() * drill.workload().meanBytes(drill.workload().shares()) * brokers);
    values.put(TimeSeries.ORDERED_LOAD, before.order().load().perSecond());
    for (String name : drill.groups().keySet()) {
      long drained = sample.group(name).drained();
      Map<GroupTally.Counter, Long> own = counts.computeIfAbsent(name, none -> new HashMap<>());
      double stored = own.getOrDefault(GroupTally.Counter.DRAINED, 0L) + drained / 2.0;
      double busy = drained == 0 ? 0 : drained / drainRate / speed * (1 + stored / doublingRows);
      double nanos = busy * Math.min(drill.group(name).consumers(), drill.partitionsOf(name)) * 1e9;
      own.merge(GroupTally.Counter.THROTTLED_NANOS, Math.round(throttled * nanos), Long::sum);
      own.merge(GroupTally.Counter.DRAINED, drained, Long::sum);
      own.merge(GroupTally.Counter.WRITE_NANOS, Math.round(writing * nanos), Long::sum);
      own.merge(GroupTally.Counter.WORK_NANOS, Math.round(working * nanos), Long::sum);
      own.forEach((counter, count) -> values.put(TimeSeries.count(counter, name), (double) count));
      values.put(Gauge.WRITE_BUSY.key(name), writing * busy);
      values.put(TimeSeries.cap(name), before.order().group(name).cap());
    }
    return values;
  }

  private List<PartitionRow> partitions(Drill drill, TickSample sample) {
    List<PartitionRow> rows = new ArrayList<>();
    for (String group : drill.groups().keySet()) {
      int count = drill.partitionsOf(group);
      int at = 0;
      for (String topic : drill.topicsOf(group)) {
        for (int number = 0; number < drill.workload().topic(topic).partitions(); number++, at++) {
          double share = (at == 0 ? firstPartitionWeight : 1) / (count - 1 + firstPartitionWeight);
          rows.add(
              new PartitionRow(
                  sample.elapsed(),
                  group,
                  topic,
                  number,
                  Math.round(sample.group(group).lag() * share),
                  Math.round(sample.load().sent() * share),
                  "consumer-" + at % drill.group(group).consumers()));
        }
      }
    }
    return rows;
  }

  private EnvironmentInfo environment(Drill drill) {
    Map<String, EnvironmentInfo.TopicFacts> topics = new LinkedHashMap<>();
    for (String name : drill.workload().topicNames()) {
      List<Integer> led =
          IntStream.range(0, drill.workload().topic(name).partitions())
              .mapToObj(partition -> partition % Math.min(leaders, brokers))
              .toList();
      topics.put(name, new EnvironmentInfo.TopicFacts(brokers, led, null, null, retentionMillis));
    }
    return new EnvironmentInfo(
        new EnvironmentInfo.Kafka(
            "kafka:9092", "id", brokers, topics, 50, openFiles, Bytes.GB, 1L << 42, diskFreeBytes),
        new EnvironmentInfo.Postgres("db:5432", "17", true, 100, Bytes.GB, 4 * Bytes.GB),
        new EnvironmentInfo.Client(8, 4 * Bytes.GB, "17", "Linux", false),
        Map.of("db.qps", "the model"));
  }

  private void finish(
      RunDirectory directory,
      Drill drill,
      Simulation simulation,
      Map<String, Map<GroupTally.Counter, Long>> counts) {
    long sent = simulation.sample().load().sent();
    Map<String, LoadTally.Volume> volumes = new HashMap<>();
    drill
        .workload()
        .shares()
        .forEach((topic, share) ->
            volumes.put(
                topic,
                new LoadTally.Volume(
                    Math.round(sent * share),
                    Math.round(sent * share * drill.workload().sizesOf(topic).meanBytes()))));
    Map<String, GroupTally> tallies = new HashMap<>();
    Map<String, GroupAudit> audits = new HashMap<>();
    LatencyHistogram none = LatencyHistogram.NONE;
    counts.forEach((name, own) -> {
      GroupTally.Gauges levels = new GroupTally.Gauges(0, 0, false, 0, 0, null);
      tallies.put(name, new GroupTally(own, none, none, none, levels));
      long drained = own.get(GroupTally.Counter.DRAINED);
      long lag = simulation.sample().group(name).lag();
      audits.put(
          name,
          new GroupAudit(
              drained + lag,
              0,
              drained - lost - rejected - unchanged,
              lag,
              lost,
              0L,
              0L,
              0L,
              0L,
              rejected,
              unchanged,
              rejected > 0 ? "no such parent" : null));
    });
    Tally tally =
        new Tally(new LoadTally(sent, sent, volumes, 0, none, 0, 0, null), tallies, 0, 0, 0, null);
    directory.save(Ledger.EMPTY);
    directory.save(
        new RunProgress(simulation.state(), Map.of("run", tally), Map.of("g", rebalances)));
    new JournalWriter(directory, text -> text)
        .add(new AuditRecord(simulation.state().elapsed(), 1, audits, null));
  }
}
