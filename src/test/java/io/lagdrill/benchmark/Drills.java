package io.lagdrill.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.clients.RunNames;
import io.lagdrill.engine.Landing;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunRecord;
import io.lagdrill.testing.Eventually;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** lagdrill's side of each contest, through its command line. */
record Drills(Bench bench, Benchmark.Load load) {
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
    Path dir = Bench.DIR.resolve(UUID.randomUUID().toString());
    Path drill =
        Files.writeString(
            Bench.DIR.resolve("drill.yaml"),
            """
            name: benchmark
            kafka: {bootstrap: '%s'}
            postgres: {url: '%s', disk_budget: 20GB}
            workload:
              rate: 1k/s
              sizes: %s
              producer: {%s}
              topics: {t: {partitions: %d}}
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
                    Bench.PARTITIONS,
                    consumers,
                    sink,
                    load.messages(),
                    recovery));
    List<String> command =
        new ArrayList<>(
            List.of(
                "./lagdrill", "run", drill.toString(), "--yes", "--keep", "--out", dir.toString()));
    command.addAll(List.of(more));
    Process process = Bench.start(Map.of(), command.toArray(String[]::new));
    RunDirectory directory = new RunDirectory(dir);
    Eventually.holds(() -> assertThat(directory.read().rig()).isNotNull());
    return new Started(process, new Kept(dir, directory.read().header().names()));
  }

  Kept backlog() throws Exception {
    Started run = start("none", 1, "");
    Bench.finish(run.process());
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
    RunRecord record = new RunDirectory(kept.dir()).read();
    assertThat(record.audit().groups().get("g").acknowledged()).isEqualTo(load.messages());
    Landing landing = record.progress().state().current().recovery().group("g");
    return new Drained(
        kept, speed, record.audit().seconds() / (landing.seconds() - landing.joining()));
  }

  void clean(Kept run) throws Exception {
    Bench.finish(Bench.start(Map.of(), "./lagdrill", "clean", run.dir().toString()));
  }
}
