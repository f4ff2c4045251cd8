package io.lagdrill.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.testing.TestRegistry;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.logging.LogManager;

/** Runs each contest's sides in turn, on one sandbox, and prints medians and spreads. */
public final class Benchmark {
  private static final List<String> CONTESTS =
      List.of("copy", "batch", "none", "load", "formats", "startup", "100m");
  private static final Load SMALL = new Load("100B", "100B", 20_000_000);
  private static final List<Load> LOADS =
      List.of(
          SMALL,
          new Load("1KB", "1KB", 4_000_000),
          new Load("10KB", "10KB", 400_000),
          new Load("mix", "{1KB: 10%, 10KB: 70%, 100KB: 20%}", 150_000));

  private final BenchmarkResults results = new BenchmarkResults();
  private final int rounds;
  private final List<String> chosen;

  /** So many messages of a size mix. */
  record Load(String name, String sizes, long messages) {
    Load times(double factor) {
      return new Load(name, sizes, Math.round(messages * factor));
    }
  }

  private Benchmark(int rounds, List<String> chosen) {
    this.rounds = rounds;
    this.chosen = chosen.isEmpty() ? CONTESTS : chosen;
  }

  /** A contest can be narrowed to one size, as in {@code copy:100B}. */
  public static void main(String[] args) throws Exception {
    LogManager.getLogManager().reset();
    boolean counted = args.length > 1 && args[0].equals("--rounds");
    List<String> chosen = List.of(args).subList(counted ? 2 : 0, args.length);
    if (!chosen.stream().allMatch(name -> CONTESTS.contains(name.replaceFirst(":.*", "")))) {
      System.err.println(
          "usage: benchmark/run [--rounds N] [CONTEST[:SIZE]...]; contests: " + CONTESTS);
      System.exit(2);
    }
    Benchmark benchmark = new Benchmark(counted ? Integer.parseInt(args[1]) : 3, chosen);
    try {
      benchmark.run();
    } finally {
      System.out.print(benchmark.results.tables());
    }
  }

  private boolean wants(String contest, Load load) {
    return chosen.contains(contest) || chosen.contains(contest + ":" + load.name());
  }

  private void run() throws Exception {
    if (chosen.contains("startup")) {
      for (int round = 0; round < rounds; round++) {
        startup();
      }
    }
    try (BenchmarkServers bench = new BenchmarkServers();
        Debezium debezium = new Debezium(bench)) {
      for (Load load : LOADS) {
        if (wants("copy", load)) {
          copy(bench, debezium, load);
        }
      }
    }
    try (BenchmarkServers bench = new BenchmarkServers()) {
      if (wants("batch", SMALL)) {
        batch(bench, SMALL.times(0.2));
      }
      if (wants("none", SMALL)) {
        none(bench, SMALL.times(3));
      }
      for (Load load : LOADS.subList(0, 3)) {
        if (wants("load", load)) {
          load(bench, load);
        }
        if (wants("formats", load)) {
          formats(bench, load);
        }
      }
    }
    if (chosen.contains("100m")) {
      wholeDrill("0.1");
      wholeDrill("1");
    }
  }

  private void copy(BenchmarkServers bench, Debezium debezium, Load load) throws Exception {
    String contest = "copy " + load.name();
    BenchmarkDrills drills = new BenchmarkDrills(bench, load);
    BenchmarkDrills.Kept backlog = drills.backlog();
    // The first drain is not counted. It warms the page cache, and gives psql its files.
    BenchmarkDrills.Kept first = drills.drain(backlog, "copy", 4).kept();
    try (Psql psql = new Psql(bench, first.table())) {
      drills.clean(first);
      debezium.warmUp(backlog.topic(), load.messages());
      for (int round = 0; round < rounds; round++) {
        BenchmarkDrills.Drained drained = drills.drain(backlog, "copy", 4);
        drills.clean(drained.kept());
        results.add(contest, "lagdrill", drained.speed());
        results.note("audit time over drain time, " + load.name(), drained.auditShare());
        results.add(contest, "Debezium", debezium.drain(backlog.topic(), load.messages()));
        results.add(contest, "psql", psql.copy(load.messages()));
      }
    }
    drills.clean(backlog);
  }

  private void batch(BenchmarkServers bench, Load load) throws Exception {
    BenchmarkDrills drills = new BenchmarkDrills(bench, load);
    BenchmarkDrills.Kept backlog = drills.backlog();
    for (int round = 0; round < rounds; round++) {
      BenchmarkDrills.Drained drained = drills.drain(backlog, "batch", JdbcLoop.CONSUMERS);
      drills.clean(drained.kept());
      results.add("batch 100B", "lagdrill", drained.speed());
      results.add(
          "batch 100B", "JDBC loop", JdbcLoop.drain(bench, backlog.topic(), load.messages()));
    }
    drills.clean(backlog);
  }

  private void none(BenchmarkServers bench, Load load) throws Exception {
    BenchmarkDrills drills = new BenchmarkDrills(bench, load);
    BenchmarkDrills.Kept backlog = drills.backlog();
    for (int round = 0; round < rounds; round++) {
      BenchmarkDrills.Drained drained = drills.drain(backlog, "none", 1);
      drills.clean(drained.kept());
      results.add("none 100B", "lagdrill", drained.speed());
      results.add(
          "none 100B",
          "ConsumerPerformance",
          PerfTools.consume(bench, backlog.topic(), load.messages()));
    }
    drills.clean(backlog);
  }

  private void load(BenchmarkServers bench, Load load) throws Exception {
    for (int round = 0; round < rounds; round++) {
      results.add("load " + load.name(), "lagdrill", new BenchmarkDrills(bench, load).produce());
      results.add("load " + load.name(), "ProducerPerformance", PerfTools.produce(bench, load));
    }
  }

  /** Sends orders in each format, beside plain values of the same size. */
  private void formats(BenchmarkServers bench, Load load) throws Exception {
    String template =
        """
        template: '{"order_id": "{{uuid}}", "customer": {{number 1..20000}}, "status": "{{choice PAID=9, OPEN=1}}", \
        "total": {{number 1.00..500.00}}, "placed_at": "{{time}}", "lines": [{"product_id": {{number 1..5000}}}], \
        "note": "{{padding}}"}'\
        """;
    Map<String, String> sides = new LinkedHashMap<>();
    sides.put("lagdrill", "");
    sides.put("Avro", template + ", schema: " + TestRegistry.SCHEMAS.resolve("order.avsc"));
    sides.put(
        "Protobuf",
        template + ", message: Order, schema: " + TestRegistry.SCHEMAS.resolve("order.proto"));
    for (int round = 0; round < rounds; round++) {
      for (Map.Entry<String, String> side : sides.entrySet()) {
        results.add(
            "plain against formats " + load.name(),
            side.getKey(),
            new BenchmarkDrills(bench, load, side.getValue()).produce());
      }
    }
  }

  private void startup() throws Exception {
    long start = System.nanoTime();
    BenchmarkServers.finish(
        BenchmarkServers.start(Map.of(), "./lagdrill", "validate", "drills/100m.yaml"));
    results.note("validate, seconds", (System.nanoTime() - start) / 1e9);
    try (BenchmarkServers bench = new BenchmarkServers()) {
      results.note("sandbox ready, seconds", bench.startSeconds);
    }
  }

  private void wholeDrill(String scale) throws Exception {
    Path out = Path.of("target", "benchmark-100m");
    BenchmarkServers.delete(out);
    long start = System.nanoTime();
    Process drill =
        BenchmarkServers.start(
            Map.of("LAGDRILL_JAVA_OPTS", "-Xmx1g"),
            "./lagdrill",
            "run",
            "drills/100m.yaml",
            // The peers read from the page cache too.
            "--set",
            "phases.recovery.cold=false",
            "--scale",
            scale,
            "--out",
            out.toString());
    double resident = 0;
    while (!drill.waitFor(1, TimeUnit.SECONDS)) {
      Process ps = new ProcessBuilder("ps", "-o", "rss=", "-p", Long.toString(drill.pid())).start();
      for (String kilobytes : ps.inputReader(UTF_8).lines().toList()) {
        resident = Math.max(resident, Double.parseDouble(kilobytes) / 1024);
      }
    }
    BenchmarkServers.finish(drill);
    String name = "100m at scale " + scale + ", ";
    results.note(name + "seconds in all", (System.nanoTime() - start) / 1e9);
    results.note(name + "peak resident MB", resident);
    StoredRun record = new RunDirectory(out).read();
    record
        .progress()
        .state()
        .phases()
        .forEach(phase ->
            results.note(
                name + record.drill().phases().get(phase.index()).name() + " seconds",
                phase.clock()));
    results.note(name + "audit seconds", record.audit().seconds());
  }
}
