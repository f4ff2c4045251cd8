package io.lagdrill.workflow.sweep;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.drill.file.BundledDrills;
import io.lagdrill.testing.Eventually;
import io.lagdrill.testing.TestTopics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SweepIT {
  private static final String DRILL =
      """
      workload: {rate: 2k/s, sizes: 100B, topics: {jobs: {partitions: 2}}}
      groups: {g: {sink: {mode: copy}}}
      phases:
        - warmup: {for: 1s}
        - backlog: {until: 2k, timeout: 2m}
        - recovery: {budget: 2m}
      """;

  @TempDir Path dir;

  private JsonNode results() throws IOException {
    return new ObjectMapper().readTree(dir.resolve("sweep/sweep.json").toFile());
  }

  private Lagdrill.Result sweep(Path drill, String... more) {
    return Lagdrill.run(
        Stream.concat(
                Stream.of("sweep", drill, "--out", dir.resolve("sweep"), "--yes"), Stream.of(more))
            .toArray());
  }

  private Path bundled(String name) throws IOException {
    return Lagdrill.drill(dir, BundledDrills.text(name).replace("name: " + name, ""));
  }

  private double seconds(int point) throws IOException {
    return results().at("/points/" + point + "/recovery_seconds").asDouble(Double.NaN);
  }

  @Test
  void oneBacklogIsDrainedIntoFreshTablesAndAPointThatFailsIsNotPicked() throws IOException {
    Set<String> before = TestTopics.names();
    sweep(
            Lagdrill.drill(dir, DRILL + "expect: [breaker.opens == 0]"),
            "--vary",
            "expect.0=breaker.opens > 0,breaker.opens == 0")
        .exits(0);

    JsonNode points = results().get("points");
    assertThat(points)
        .extracting(point -> point.get("verdict").asText())
        .containsExactly("fail", "pass");
    assertThat(results().get("recommended")).isEqualTo(points.get(1));
    List<JsonNode> reports = new ArrayList<>();
    for (JsonNode point : points) {
      reports.add(Lagdrill.report(dir.resolve("sweep").resolve(point.get("run").asText())));
    }
    assertThat(reports).allMatch(report -> report.at("/groups/g/audit/stored").asInt() == 2000);
    assertThat(reports).extracting(report -> report.at("/groups/g/table")).doesNotHaveDuplicates();
    assertThat(reports.get(0).get("topics")).isEqualTo(reports.get(1).get("topics"));
    assertThat(dir.resolve("sweep/sweep.html")).content().contains("data-charts");
    Eventually.holds(() ->
        assertThat(TestTopics.names())
            .filteredOn(name -> name.startsWith("lagdrill"))
            .isSubsetOf(before));
  }

  @Test
  void aKeptBacklogOutlivesTheRunsThatDrainIt() throws IOException {
    Path drill = Lagdrill.drill(dir, DRILL);
    Path first = dir.resolve("first");
    Lagdrill.run("run", drill, "--out", first, "--yes", "--keep").exits(0);
    Function<String, Lagdrill.Result> drain =
        set ->
            Lagdrill.run(
                "run",
                drill,
                "--backlog-from",
                first,
                "--out",
                dir.resolve("again"),
                "--yes",
                "--set",
                set);

    assertThat(drain.apply("workload.topics.jobs.partitions=3").exits(2).err())
        .contains("built with workload.topics.jobs.partitions 2");
    assertThat(drain.apply("phases.recovery.rate=10%").exits(2).err()).contains("live traffic");
    drain.apply("groups.g.sink.mode=batch").exits(0);
    assertThat(Lagdrill.report(dir.resolve("again")).at("/groups/g/audit"))
        .isEqualTo(Lagdrill.report(first).at("/groups/g/audit"));
    Lagdrill.run("audit", first).exits(0);
    Lagdrill.run("clean", first).exits(0);
    assertThat(
            Lagdrill.run("run", drill, "--backlog-from", first, "--out", dir.resolve("late"))
                .exits(2)
                .err())
        .contains("have been removed");
  }

  @Test
  @Tag("slow")
  void aBacklogInASandboxIsDrainedWhereItLies() throws IOException {
    Path drill = Files.writeString(dir.resolve("d.yaml"), "name: d\n" + DRILL);
    sweep(drill, "--vary", "sink.mode=none,row", "--keep").exits(0);
    Path backlog = dir.resolve("sweep/backlog");
    Lagdrill.run("clean", dir.resolve("sweep/point-1")).exits(0);
    Lagdrill.run("run", drill, "--backlog-from", backlog, "--out", dir.resolve("again")).exits(0);
    Lagdrill.run("audit", dir.resolve("sweep/point-2")).exits(0);
    Lagdrill.run("clean", backlog).exits(0);
    Lagdrill.run("clean", dir.resolve("sweep/point-2")).exits(0);
    assertThat(Stream.of(backlog, dir.resolve("again"), dir.resolve("sweep/point-2")))
        .noneMatch(run -> Files.exists(run.resolve("sandbox"), LinkOption.NOFOLLOW_LINKS));
  }

  @Test
  @Tag("slow")
  void ctrlCEndsASweepWithWhatItHasAndSaysWhatIsLeft() throws Exception {
    try (Lagdrill.Running sweep =
        Lagdrill.spawn(
            "sweep",
            Lagdrill.drill(dir, DRILL),
            "--out",
            dir.resolve("sweep"),
            "--yes",
            "--vary",
            "work=0,20ms,1ms")) {
      Lagdrill.Result result =
          sweep
              .await(
                  "the second point",
                  () -> Files.exists(dir.resolve("sweep/point-2/progress.json")))
              .signal("INT")
              .finish()
              .exits(130);
      assertThat(result.out())
          .contains("No recommendation", "lagdrill clean " + dir.resolve("sweep/backlog"));
    }
    assertThat(results().get("points"))
        .extracting(point -> point.get("verdict").asText())
        .containsExactly("pass", "interrupted", "not run");
    Lagdrill.run("clean", dir.resolve("sweep/point-2")).exits(0);
    Lagdrill.run("clean", dir.resolve("sweep/backlog")).exits(0);
  }

  @Test
  @Tag("slow")
  void aSweepOfPartitionsBuildsEachBacklogAndSizesTheTopic() throws IOException {
    sweep(
            Lagdrill.drill(dir, DRILL),
            "--set",
            "groups.g={consumers: 4, work: 4ms}",
            "--vary",
            "partitions=1,4",
            "--target-rate",
            "3k/s")
        .exits(0);
    assertThat(results().at("/recommended/settings/partitions").asText()).isEqualTo("4");
    // At 4ms each, a partition gives at most 250/s.
    assertThat(results().at("/partitions/0/needed").asInt()).isIn(24, 48);
  }

  @Test
  @Tag("slow")
  void sixPartitionsUseSixConsumers() throws IOException {
    sweep(bundled("consumer-scaling"), "--vary", "groups.workers.consumers=3,4,6,8,12").exits(0);
    assertThat(seconds(1)).isGreaterThan(0.9 * seconds(0));
    assertThat(seconds(2)).isLessThan(0.7 * seconds(1));
    assertThat(Math.min(seconds(3), seconds(4))).isGreaterThan(0.9 * seconds(2));
    assertThat(results().at("/recommended/settings/groups.workers.consumers").asText())
        .isEqualTo("6");
  }

  @Test
  @Tag("slow")
  void pointsWhoseVerdictsContradictEachOtherAreRunAgain() throws IOException {
    sweep(
            Lagdrill.drill(dir, DRILL + "expect: [recovery.time > 1.4s, recovery.time < 3s]"),
            "--vary",
            "max_rate=500/s,1k/s,4k/s")
        .exits(0);
    assertThat(results().get("points"))
        .extracting(point -> point.get("verdict").asText() + point.get("runs").size())
        .containsExactly("fail3", "pass3", "fail3");
  }
}
