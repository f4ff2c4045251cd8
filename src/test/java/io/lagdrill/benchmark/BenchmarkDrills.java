package io.lagdrill.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.drill.RunNames;
import io.lagdrill.engine.GroupRecovery;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.testing.Eventually;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * lagdrill's side of each contest, through its command line. {@code values} are more settings of
 * its topic.
 */
record BenchmarkDrills(BenchmarkServers bench, Benchmark.Load load, String values) {
  BenchmarkDrills(BenchmarkServers bench, Benchmark.Load load) {
    this(bench, load, "");
  }

  /** A run whose topic and table are still there. */
  record Kept(Path dir, RunNames names) {
    String topic() {
      return names.topic("t");
    }

    String table() {
      return names.table("g");
    }
  }

  record Drained(Kept kept, Speed speed, double auditShare) {}

  private record Started(Process process, Kept kept) {}

  private Started start(String sink, int consumers, String recovery, String... more)
      throws Exception {
    Path dir = BenchmarkServers.DIR.resolve(UUID.randomUUID().toString());
    Path drill =
        Files.writeString(
            BenchmarkServers.DIR.resolve("drill.yaml"),
            """
            name: benchmark
            kafka: {bootstrap: '%s'}
            postgres: {url: '%s', disk_budget: 20GB}
            workload:
              rate: 1k/s
              sizes: %s
              producer: {%s}
              topics: {t: {partitions: %d, %s}}
            groups:
              g: {consumers: %d, sink: {mode: %s}}
            phases:
              - backlog: {rate: max, until: %d, consumers: stopped}
            %s\
            """
                .formatted(
                    bench.bootstrap,
                    bench.postgresUrl,
                    load.sizes(),
                    String.join(", ", PerfTools.PRODUCER).replace("=", ": "),
                    BenchmarkServers.PARTITIONS,
                    values,
                    consumers,
                    sink,
                    load.messages(),
                    recovery));
    List<String> command =
        new ArrayList<>(
            List.of(
                "./lagdrill", "run", drill.toString(), "--yes", "--keep", "--out", dir.toString()));
    command.addAll(List.of(more));
    Process process = BenchmarkServers.start(Map.of(), command.toArray(String[]::new));
    RunDirectory directory = new RunDirectory(dir);
    Eventually.holds(() -> assertThat(directory.read().environment()).isNotNull());
    return new Started(process, new Kept(dir, directory.read().header().names()));
  }

  Kept backlog() throws Exception {
    Started run = start("none", 1, "");
    BenchmarkServers.finish(run.process());
    return run.kept();
  }

  Speed produce() throws Exception {
    bench.settle();
    Started run = start("none", 1, "");
    Speed speed =
        Speed.of(load.messages(), List.of(run.process()), () -> bench.messages(run.kept().topic()));
    clean(run.kept());
    return speed;
  }

  Drained drain(Kept backlog, String sink, int consumers) throws Exception {
    bench.settle(backlog.topic());
    Started run =
        start(
            sink,
            consumers,
            "  - recovery: {budget: 1h}",
            "--backlog-from",
            backlog.dir().toString());
    Kept kept = run.kept();
    Speed speed =
        Speed.of(
            load.messages(),
            List.of(run.process()),
            () ->
                sink.equals("none")
                    ? bench.committed(kept.names().group("g"))
                    : bench.size(kept.table()));
    StoredRun record = new RunDirectory(kept.dir()).read();
    assertThat(record.audit().groups().get("g").acknowledged()).isEqualTo(load.messages());
    GroupRecovery groupRecovery = record.progress().state().current().recovery().group("g");
    return new Drained(
        kept,
        speed,
        record.audit().seconds() / (groupRecovery.seconds() - groupRecovery.joiningSeconds()));
  }

  void clean(Kept run) throws Exception {
    BenchmarkServers.finish(
        BenchmarkServers.start(Map.of(), "./lagdrill", "clean", run.dir().toString()));
  }
}
