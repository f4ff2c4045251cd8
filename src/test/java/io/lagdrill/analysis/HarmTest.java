package io.lagdrill.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lagdrill.analysis.compare.RunComparison;
import io.lagdrill.analysis.run.CanaryResult;
import io.lagdrill.analysis.run.Harm;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.drill.RiskId;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.report.ReportWriter;
import io.lagdrill.report.text.ComparisonText;
import io.lagdrill.report.text.VerdictText;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** In the simulated run, the warm-up ends at 10 s, and the recovery lasts from 70 s to 100 s. */
class HarmTest {
  private static final String LIMIT = "canaries.c.limit=20ms";

  @TempDir Path dir;

  @Test
  void aLimitThatBreaksInOneWindowFailsTheDrill() throws IOException {
    Analysis run =
        new SimulatedRun()
            .set("phases.backlog.until=800k", "phases.recovery.budget=1h")
            .canary(at -> at == 500 ? 0.05 : 0.003)
            .set(LIMIT)
            .analyse(dir);

    CanaryResult canary = run.view().harm().canaries().get(0);
    assertThat(canary.recovery())
        .as("one slow second in 200 is under 1% of the recovery")
        .hasValue(0.003);
    assertThat(run.verdict()).isEqualTo(Verdict.FAIL);
    assertThat(VerdictText.reason(run))
        .isEqualTo(
            "the canary c broke its limit of 20ms with 50ms in the worst 10s, against 3ms before"
                + " the backlog");
  }

  @Test
  void harmOutsideARecoveryDoesNotFailIt() throws IOException {
    Analysis run =
        new SimulatedRun().canary(at -> at > 20 && at < 60 ? 0.05 : 0.003).set(LIMIT).analyse(dir);

    assertThat(run.verdict()).isEqualTo(Verdict.PASS);
    assertThat(run.risks().find(RiskId.CANARY_HARMED)).isEmpty();
  }

  @Test
  void withoutALimitTheDrillPassesAndSaysWhoWasSlowed() throws IOException {
    Path path = new SimulatedRun().canary(at -> at > 70 ? 0.05 : 0.003).write(dir);

    assertThat(ReportWriter.write(new RunDirectory(path)).verdict()).isEqualTo(Verdict.PASS);
    assertThat(Files.readString(path.resolve("report.md")))
        .contains("c went from 3ms to 50ms", "canary_harmed");
    JsonNode canary = Lagdrill.report(path).at("/canaries/c");
    assertThat(
            List.of(
                canary.get("baseline_seconds").asDouble(),
                canary.get("recovery_seconds").asDouble()))
        .containsExactly(0.003, 0.05);
    assertThat(canary.get("within_limit").isNull()).isTrue();
  }

  @Test
  void aCanaryIsASignalForExpectationsAndComparisons() throws IOException {
    Analysis before = new SimulatedRun().canary(at -> 0.003).analyse(dir);
    SimulatedRun slower =
        new SimulatedRun()
            .canary(at -> at > 70 ? 0.05 : 0.003)
            .with(it -> it.startedMillis += 1000);

    assertThat(
            new ComparisonText(new RunComparison(List.of(before, slower.analyse(dir)), 0.1))
                .reason())
        .isEqualTo("canary.c went from 3ms to 50ms");
    assertThat(slower.set("expect=[max(canary.c) < 10ms]").analyse(dir).verdict())
        .isEqualTo(Verdict.FAIL);
  }

  @Test
  void theTeamsSignalsAndTheGroupsThatKeptUpAreShownBeforeAndDuring() throws IOException {
    Harm harm =
        new SimulatedRun()
            .set(
                "metrics.signals.checkout={sql: select 1, unit: ms}",
                "groups.search={consumers: 1}",
                "phases.backlog.consumers={search: running}")
            .signal("checkout", at -> at > 70 ? 0.05 : 0.003)
            .signal("group.search.drain.latency", at -> at > 70 ? 2 : 0.1)
            .analyse(dir)
            .view()
            .harm();

    assertThat(Stream.concat(harm.signals().stream(), harm.groups().stream()))
        .map(change ->
            change.name()
                + " "
                + change.unit().format(change.before().orElseThrow())
                + " "
                + change.unit().format(change.during().orElseThrow()))
        .containsExactly("checkout 3ms 50ms", "search 100ms 2s");
  }
}
