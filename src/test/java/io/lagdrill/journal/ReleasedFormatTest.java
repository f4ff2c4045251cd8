package io.lagdrill.journal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.engine.Engine;
import io.lagdrill.engine.EngineCommand;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.Ledger;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.simulation.SimulatedCluster;
import io.lagdrill.engine.simulation.Simulation;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens run directories that release 0.1.0 wrote. Their files must never be regenerated. */
class ReleasedFormatTest {
  private static final Path DEMO = Path.of("reports/example");

  /**
   * A run on real servers with two workers, an external group, four faults and a {@code ctl set},
   * as it stood after a {@code kill -9} of its coordinator.
   */
  private static final Path KILLED = Path.of("src/test/resources/format-1/killed");

  /** The same run after the same release had resumed and finished it. */
  private static final Path RESUMED = Path.of("src/test/resources/format-1/resumed");

  @TempDir Path dir;

  @Test
  void theDemoIsReportedAsItWasThen() throws IOException {
    JsonNode now = reportOf(DEMO);
    JsonNode then = Lagdrill.report(DEMO);
    // A group that stores nothing now has a check that says so.
    insertCheck(then, 2, "an audit of analytics", "skipped").putNull("observed");

    assertSameResults(then, now);
    assertThat(new RunDirectory(dir).readLedger().streams()).isNotEmpty();
    Lagdrill.run("forecast", dir, "--backlog", "1M").exits(0);
    assertThat(Lagdrill.run("compare", dir, new SimulatedRun().write(dir)).exits(4).out())
        .contains("billing: recovery time");
  }

  @Test
  void aResumedRunWithFaultsAndWorkersIsReportedAsItWasThen() throws IOException {
    JsonNode now = reportOf(RESUMED);
    JsonNode then = Lagdrill.report(RESUMED);
    // A matching row count is now a check of its own, and no longer rules out losses or duplicates.
    insertCheck(then, 2, "a matching row count", "pass").put("observed", 0);
    then.withObject("/groups/app/audit").putNull("lost").putNull("duplicated");
    // The first row of the series now counts as one second, without the time that start-up took.
    then.withObject("/groups/billing/stretches/0").put("rate", 119.885);

    assertSameResults(then, now);
    assertThat(now.required("faults")).hasSize(4);
    assertThat(now.at("/groups/billing/audit/stored").asLong()).isEqualTo(8719);
    assertThat(new RunDirectory(dir).read().workers())
        .extracting(WorkerRow::worker)
        .contains("worker-1-33f6", "worker-2-3559");
  }

  @Test
  void aKilledRunHasItsState() throws IOException {
    StoredRun run = copy(KILLED).read();
    run.requireUndamaged();
    EngineState state = run.progress().state();

    assertThat(run.header().format()).isEqualTo(1);
    assertThat(run.header().names().group("app")).isEqualTo("orders-service");
    assertThat(run.finished()).isFalse();
    assertThat(run.audit()).isNull();
    assertThat(run.transitions()).extracting(each -> each.phases().size()).containsExactly(1, 2, 3);
    assertThat(state.elapsed()).isEqualTo(31.750247046);
    assertThat(state.ending()).isNull();
    assertThat(state.guards()).hasSize(1);
    assertThat(state.phases()).extracting(PhaseState::produced).containsExactly(717L, 8002L, 0L);
    assertThat(state.current().outcome()).isEqualTo(PhaseState.Outcome.RUNNING);
    assertThat(state.current().recovery().group("app").seconds()).isEqualTo(0.911684503);
    assertThat(state.current().recovery().group("billing").caughtUp()).isFalse();
    assertThat(state.order().group("billing").cap()).isEqualTo(251.14708952074355);
    assertThat(state.overrides().group("billing").sink().batch()).isEqualTo(100);
    assertThat(state.overrides().group("billing").sink().pool()).isEqualTo(3);
  }

  @Test
  void aKilledRunHasItsTalliesAndLedger() throws IOException {
    RunDirectory directory = copy(KILLED);
    RunProgress progress = directory.read().progress();
    Ledger ledger = directory.readLedger();

    assertThat(progress.tallies()).containsOnlyKeys("worker-1-33f6", "worker-2-3559");
    assertThat(progress.total().load().acknowledged())
        .isEqualTo(new LoadTally.Volume(8719, 8719 * 200));
    assertThat(progress.total().group("billing").count(GroupTally.Counter.DRAINED)).isEqualTo(2739);
    assertThat(progress.total().group("billing").writeLatency().percentile(100).orElseThrow())
        .isGreaterThan(0.5);
    assertThat(ledger.streams())
        .extracting(entry -> entry.acknowledged().size())
        .containsExactly(2180L, 2180L, 2179L, 2180L);
    assertThat(ledger.closed()).isEmpty();
  }

  @Test
  void aKilledRunHasItsUnfinishedFaults() throws IOException {
    StoredRun run = copy(KILLED).read();

    assertThat(run.faults()).hasSize(4);
    assertThat(run.faultsToUndo())
        .containsExactly(
            new FaultRecord(3, 2, "billing", 28.761517986, null),
            new FaultRecord(4, 3, null, 29.764959082, null)
                .with(new FaultRecord.ProcessId(21501, 1798904969520L)));
    assertThat(run.pausedGroups()).isEmpty();
  }

  @Test
  void aKilledRunIsResumedAndItsJournalContinued() throws IOException {
    RunDirectory directory = copy(KILLED);
    StoredRun killed = directory.read();
    SimulatedCluster.Consumers consumers = SimulatedCluster.Consumers.draining(400);
    double unlimited = Double.POSITIVE_INFINITY;
    Simulation simulation =
        new Simulation(
            new Engine(killed.drill(), DiskProtection.NO_BUDGETS),
            new SimulatedCluster(
                unlimited,
                unlimited,
                unlimited,
                Map.of("billing", consumers, "app", consumers),
                flow -> Map.of("db.rows", flow.database())),
            Map.of("billing", 5980L),
            killed.progress().state());
    JournalWriter journal = new JournalWriter(directory, text -> text);

    journal.add(simulation.tick(new EngineCommand.Resume(5)));
    journal.add(simulation.finish());

    StoredRun resumed = directory.read();
    assertThat(resumed.finished()).isTrue();
    assertThat(resumed.transitions())
        .hasSize(5)
        .startsWith(killed.transitions().toArray(EngineState[]::new));
    assertThat(resumed.progress().state().phases()).isEqualTo(simulation.state().phases());
  }

  /** Copies a run without its reports. */
  private RunDirectory copy(Path run) throws IOException {
    try (Stream<Path> files = Files.list(run)) {
      for (Path file : files.filter(one -> !one.toString().contains("report.")).toList()) {
        Files.copy(file, dir.resolve(file.getFileName()));
      }
    }
    return new RunDirectory(dir);
  }

  private JsonNode reportOf(Path run) throws IOException {
    Lagdrill.run("report", copy(run).path()).exits(0);
    return Lagdrill.report(dir);
  }

  private static ObjectNode insertCheck(JsonNode report, int index, String expect, String result) {
    return ((ArrayNode) report.required("checks"))
        .insertObject(index)
        .put("expect", expect)
        .put("result", result);
  }

  /** Compares what the run measured, audits included. Forecasts and prose are free to improve. */
  private static void assertSameResults(JsonNode then, JsonNode now) {
    then.required("checks").forEach(check -> ((ObjectNode) check).remove("text"));
    for (String key :
        List.of(
            "run", "verdict", "caveats", "phases", "topics", "groups", "checks", "faults",
            "events")) {
      assertKeeps(key, then.required(key), now.required(key));
    }
  }

  /** A later report may have more fields, and must have each of the earlier ones with its value. */
  private static void assertKeeps(String path, JsonNode then, JsonNode now) {
    if (then.isObject()) {
      then.forEachEntry((key, value) -> assertKeeps(path + "." + key, value, now.path(key)));
    } else if (then.isArray()) {
      assertThat(now.size()).as(path).isEqualTo(then.size());
      for (int i = 0; i < then.size(); i++) {
        assertKeeps(path + "." + i, then.get(i), now.get(i));
      }
    } else {
      assertThat(now).as(path).isEqualTo(then);
    }
  }
}
