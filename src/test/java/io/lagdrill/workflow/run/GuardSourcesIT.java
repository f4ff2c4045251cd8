package io.lagdrill.workflow.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.testing.Daemon;
import io.lagdrill.testing.Eventually;
import io.lagdrill.testing.Monitoring;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.TestPrograms;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole drills whose guard reads a real node_exporter, directly or through Prometheus. */
@Tag("slow")
class GuardSourcesIT {
  @TempDir Path dir;

  private Path drill(String metrics, String guard) throws IOException {
    return Lagdrill.drill(
        dir,
        """
        metrics: %s
        workload: {rate: 200/s, sizes: 200B, topics: {orders: {partitions: 2}}}
        groups: {billing: {sink: {mode: none}}}
        guards: [%s]
        phases: [{steady: {for: 10m}}]
        """
            .formatted(metrics, guard));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void diskLoadTripsTheGuardAndReadsAsIostatDoes(boolean throughPrometheus) throws Exception {
    List<String> iostat = List.of(Daemon.program("iostat"), "-dxy", "-o", "JSON");
    int exporterPort = Daemon.freePort();
    int port = Daemon.freePort();
    Path drill =
        drill(
            throughPrometheus
                ? "{prometheus: {url: 'http://127.0.0.1:%d', user: sre, password: %s}}"
                    .formatted(port, Monitoring.PASSWORD)
                : "{node_exporters: ['127.0.0.1:" + exporterPort + "']}",
            "{when: broker.io_util > 30%, for: 3s, then: hold_load}");
    ObservedRun run = new ObservedRun(dir.resolve("run"));
    try (Daemon exporter = Monitoring.exporter(dir, exporterPort);
        Daemon prometheus = Monitoring.prometheus(dir, port, exporterPort)) {
      Eventually.holds(() -> Lagdrill.run("plan", drill).exits(0));
      Lagdrill.Running live = Lagdrill.start("run", drill, "--yes", "--out", run.path());
      try {
        live.await("the drill", () -> run.into("steady", 2));
        try (AutoCloseable load = Monitoring.diskLoad(dir)) {
          live.await("the guard", () -> run.told("broker.io_util"));
          Thread.sleep(5000);
          int from = run.values("steady", "broker.io_util").size();
          double busiest =
              new ObjectMapper()
                  .readTree(TestPrograms.run(iostat, 20, 1)).findValues("util").stream()
                      .mapToDouble(JsonNode::asDouble)
                      .max()
                      .orElseThrow();
          double read =
              run.values("steady", "broker.io_util").stream()
                  .skip(from)
                  .mapToDouble(share -> 100 * share)
                  .average()
                  .orElseThrow();
          System.out.printf("io_util %.1f%%, iostat %.1f%%: %s%n", read, busiest, run.timeline());
          assertThat(read).isCloseTo(busiest, within(5.0));
        }
      } finally {
        Lagdrill.run("ctl", run.path(), "abort");
      }
      run.holdsNoneOf(live.finish().exits(3), Monitoring.PASSWORD);
      Lagdrill.run("clean", run.path()).exits(0);
    }
  }

  @Test
  void anExporterThatStopsEndsTheLoadAndAfterAMinuteTheDrill() throws Exception {
    int port = Daemon.freePort();
    Path drill =
        drill(
            "{node_exporters: ['127.0.0.1:" + port + "']}",
            "{when: broker.memory > 99%, then: throttle_load}");
    ObservedRun run = new ObservedRun(dir.resolve("run"));
    Lagdrill.Running live;
    try (Daemon exporter = Monitoring.exporter(dir, port)) {
      live = Lagdrill.start("run", drill, "--yes", "--out", run.path());
      live.await("the drill", () -> run.into("steady", 3));
    }
    double stopped = run.record().progress().state().elapsed();

    System.out.println(live.finish().exits(3).out());

    double blind =
        run.record().events().stream()
            .filter(event -> event.text().contains("is blind"))
            .findFirst()
            .orElseThrow()
            .elapsed();
    double ended = run.record().progress().state().elapsed();
    System.out.printf("blind after %.1f s, aborted %.1f s later%n", blind - stopped, ended - blind);
    assertThat(blind - stopped).isBetween(8.0, 15.0);
    assertThat(ended - blind).isBetween(59.0, 63.0);
    List<Double> load = run.values("steady", "load.rate");
    assertThat(load.subList(load.size() - 50, load.size())).containsOnly(0.0);
    assertThat(load.subList(0, 8)).anyMatch(rate -> rate > 100);
    Lagdrill.run("clean", run.path()).exits(0);
  }
}
