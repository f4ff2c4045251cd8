package io.lagdrill.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.lagdrill.analysis.capacity.Bottleneck;
import io.lagdrill.analysis.capacity.Forecast;
import io.lagdrill.analysis.run.FaultCharge;
import io.lagdrill.drill.RiskId;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.report.html.RunPage;
import io.lagdrill.report.text.VerdictText;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The simulated recovery begins at 70 s, and takes 30 s when nothing disturbs it. */
class DelaysTest {
  private static final String FAULTS =
      "faults=[{during: recovery, do: lock_table, for: 5s}, {during: recovery, do:"
          + " drop_connections, for: 5s}]";

  @TempDir Path dir;

  private static SimulatedRun withFault(SimulatedRun run, int fault, double from, double to) {
    run.faults.add(new FaultRecord(run.faults.size() + 1, fault, "g", from, to, null, null));
    return run.stop(from, to);
  }

  private static List<Double> costs(Analysis analysis) {
    return analysis.faults().stream()
        .map(charge -> Math.rint(charge.recoverySeconds().orElseThrow()))
        .toList();
  }

  @Test
  void faultsThatExplainAMissedBudgetAreNamedInTheVerdictAndRanked() throws IOException {
    SimulatedRun run =
        withFault(
            withFault(new SimulatedRun().set(FAULTS, "phases.recovery.budget=35s"), 0, 76, 80),
            1,
            90,
            100);
    Analysis analysis = run.analyse(dir);
    assertThat(costs(analysis)).containsExactly(4.0, 10.0);
    assertThat(VerdictText.reason(analysis))
        .endsWith(
            "faults cost it about 14s, of which drop_connections cost 10s, which explains the"
                + " miss");
    assertThat(RunPage.finished(analysis).markdown())
        .containsSubsequence("the worst first", "2 drop", "1 lock");
    assertThat(Forecast.of(analysis.model(), analysis.model().drillScenario(), 35).time().value())
        .isCloseTo(30, withinPercentage(2));
    assertThat(analysis.capacity().overall().rate().low())
        .isLessThanOrEqualTo(analysis.view().recoveryRate().orElseThrow());

    assertThat(VerdictText.reason(run.set("phases.recovery.budget=25s").analyse(dir)))
        .contains("faults cost it")
        .doesNotContain("explains");
  }

  @Test
  void overlappingFaultsShareTheirSeconds() throws IOException {
    assertThat(
            costs(
                withFault(withFault(new SimulatedRun().set(FAULTS), 0, 80, 90), 1, 84, 92)
                    .analyse(dir)))
        .containsExactly(7.0, 5.0);
  }

  @Test
  void faultsThatCanStopABrokerShareTheLoadThatWasNotSent() throws IOException {
    SimulatedRun run =
        new SimulatedRun()
            .set(
                "faults=[{during: backlog, do: command, command: [a], undo: [b]}, {during: backlog,"
                    + " do: lock_table}]")
            .signal("load.shortfall", at -> at > 20 && at <= 30 ? 100 : 0);
    run.faults.add(new FaultRecord(1, 0, null, 20, 30.0, null, null));
    run.faults.add(new FaultRecord(2, 1, "g", 20, 30.0, null, null));
    run.faults.add(new FaultRecord(3, 0, null, 26, 30.0, null, null));
    assertThat(run.analyse(dir).faults())
        .extracting(FaultCharge::loadNotSent)
        .containsExactly(800L, 0L, 200L);
  }

  @Test
  void underLiveTrafficAFaultCostsMoreThanItsLength() throws IOException {
    SimulatedRun run =
        new SimulatedRun().set("phases.recovery.rate=2k/s", "phases.recovery.budget=5m");
    double clean = run.analyse(dir).view().slowest().orElseThrow().seconds();
    Analysis faulted = withFault(run.set(FAULTS), 0, 80, 90).analyse(dir);
    assertThat(costs(faulted))
        .containsExactly(faulted.view().slowest().orElseThrow().seconds() - clean)
        .containsExactly(20.0);
  }

  @Test
  void anUnexplainedStallIsReportedAndStaysOutOfTheRates() throws IOException {
    Analysis analysis =
        new SimulatedRun()
            .with(it -> it.working = 0.7)
            .set("phases.recovery.budget=40s")
            .stop(80, 100)
            .analyse(dir);
    assertThat(VerdictText.reason(analysis))
        .contains("it stood still for 20s, for no reason that the run shows");
    assertThat(analysis.model().bottleneck("g")).contains(Bottleneck.WORK);
    assertThat(
            List.of(
                analysis.view().recoveryRate().orElseThrow(),
                analysis.capacity().overall().rate().value()))
        .containsOnly(4000.0);
  }

  @Test
  void aStallWithAReasonIsNotUnexplained() throws IOException {
    Analysis locked =
        new SimulatedRun()
            .stop(80, 100)
            .signal("gauge.sessions.locks.g", at -> at > 80 && at <= 100 ? 3 : 0)
            .analyse(dir);
    assertThat(locked.risks().find(RiskId.UNEXPLAINED_STALL)).isEmpty();
  }
}
