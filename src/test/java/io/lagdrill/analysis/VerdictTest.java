package io.lagdrill.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lagdrill.analysis.verdict.Check;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.report.text.AuditText;
import io.lagdrill.report.text.CheckText;
import io.lagdrill.report.text.VerdictText;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The verdict says what was checked, and names what a pass would otherwise hide. */
class VerdictTest {
  private static final String STEADY = "phases=[{steady: {for: 100s}}]";

  @TempDir Path dir;

  private Analysis of(SimulatedRun simulated) throws IOException {
    return simulated.analyse(dir);
  }

  private Check expectation(SimulatedRun simulated, String claim) throws IOException {
    List<Check> checks = of(simulated.set("expect=[" + claim + "]")).checks();
    return checks.getLast();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"groups.g.sink.mode=none", "groups.g.external={id: app, pause: [a], resume: [b]}"})
  void aGroupWithNoRowsIsNotAudited(String group) throws IOException {
    Path run = new SimulatedRun().set(group).write(dir);
    assertThat(Lagdrill.run("report", run).out())
        .startsWith("PASS")
        .contains("not audited")
        .doesNotContain("clean");
    assertThat(Lagdrill.report(run).at("/groups/g/audit/checked").asText()).isEqualTo("nothing");
    assertThat(run.resolve("junit.xml")).content().contains("name=\"a clean audit\"><skipped");
    assertThat(run.resolve("report.md")).content().doesNotContain("none lost", "is clean");
  }

  @Test
  void aCleanAuditNamesTheGroupsThatItCovers() throws IOException {
    Analysis run = of(new SimulatedRun().set("groups.reader={sink: {mode: none}}"));
    assertThat(VerdictText.reason(run))
        .endsWith("the audit is clean for g; the messages of reader are not audited");
    assertThat(run.checks()).extracting(Check::key).containsExactly("pass", "pass", "skipped");
  }

  @Test
  void aRowCountProvesNeitherNoLossNorNoDuplicate() throws IOException {
    Path run =
        new SimulatedRun()
            .set(
                "postgres.url=postgresql://db/app",
                "groups.g.external={id: app, pause: [a], resume: [b], count: select 1}")
            .write(dir);
    Lagdrill.run("report", run).exits(0);
    JsonNode report = Lagdrill.report(run);
    assertThat(report.get("reason").asText()).contains("the row count matches", "would cancel out");
    assertThat(report.at("/groups/g/audit/checked").asText()).isEqualTo("count");
    assertThat(report.at("/groups/g/audit/lost").isNull()).isTrue();
    assertThat(run.resolve("report.md")).content().doesNotContain("none lost", "is clean");
  }

  @Test
  void compareDoesNotPassARunThatWasAuditedLess() throws IOException {
    Path unaudited =
        new SimulatedRun()
            .set("groups.g.sink.mode=none")
            .with(it -> it.startedMillis += 1000)
            .write(dir);
    assertThat(Lagdrill.run("compare", new SimulatedRun().write(dir), unaudited).exits(4).out())
        .contains("from messages to nothing");
  }

  @ParameterizedTest
  @CsvSource({
    "1000, '', PASS, 0.794%",
    "50400, '', INCONCLUSIVE, 40%",
    "50400, rejected <= 50%, PASS, 40%",
    "50400, rejected <= 5%, FAIL, 40%",
    "50400, '{that: rejected <= 50%, during: recovery}', PASS, 40%",
    "50400, '{that: rejected == 0, during: warmup}', INCONCLUSIVE, 40%",
    "1000, rejected < 1k, FAIL, 0.794%"
  })
  void rejectionsAreNamedAndOverOnePercentNeedAnExpectation(
      long rejected, String claim, Verdict verdict, String share) throws IOException {
    Analysis run =
        of(new SimulatedRun().set("expect=[" + claim + "]").with(it -> it.rejected = rejected));
    assertThat(run.verdict()).isEqualTo(verdict);
    assertThat(VerdictText.reason(run))
        .containsOnlyOnce("the database rejected " + share)
        .contains("no such parent");
  }

  @Test
  void aSteadyPhaseThatFallsShortIsInconclusive() throws IOException {
    assertThat(
            VerdictText.reason(of(new SimulatedRun().set(STEADY).with(it -> it.loadLimit = 950))))
        .doesNotContain("load");
    Analysis run = of(new SimulatedRun().set(STEADY).with(it -> it.loadLimit = 850));
    assertThat(run.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(VerdictText.reason(run))
        .isEqualTo("15% of the load of steady was never sent (15k of 100k messages)");
  }

  @Test
  void shortfallInAnotherPhaseIsOnlyStated() throws IOException {
    Analysis run = of(new SimulatedRun().with(it -> it.loadLimit = 1000));
    assertThat(run.verdict()).isEqualTo(Verdict.PASS);
    assertThat(VerdictText.reason(run)).contains("50% of the load of backlog was never sent");
  }

  @Test
  void aDiskThatCouldNotBeReadExplainsNoShortfall() throws IOException {
    Analysis run =
        of(
            new SimulatedRun()
                .set(STEADY)
                .signal("broker.disk_used", at -> at >= 20 && at < 60 ? Double.NaN : 0.1));
    assertThat(run.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(VerdictText.reason(run))
        .startsWith("40% of the load")
        .endsWith("disk protection held it back");
  }

  @Test
  void aGuardExplainsTheLoadThatItHeldBack() throws IOException {
    Analysis run =
        of(
            new SimulatedRun()
                .set(STEADY, "guards=[{when: load.rate > 500/s, then: throttle_load}]"));
    assertThat(run.verdict()).isEqualTo(Verdict.PASS);
    assertThat(VerdictText.reason(run)).contains("of the load of steady was never sent", "a guard");
  }

  @ParameterizedTest
  @CsvSource({
    "stop_broker, 95, PASS",
    "stop_broker, 20, INCONCLUSIVE",
    "kill_consumer, 95, INCONCLUSIVE"
  })
  void aFaultExplainsOnlyTheLoadThatItCanHaveStopped(String kind, double undone, Verdict verdict)
      throws IOException {
    SimulatedRun simulated =
        new SimulatedRun()
            .set(STEADY, "faults=[{during: steady, do: " + kind + "}]")
            .with(it -> it.loadLimit = 100);
    simulated.faults.add(
        new FaultRecord(1, 0, kind.equals("kill_consumer") ? "g" : "1", 0, undone));
    Analysis run = of(simulated);
    assertThat(run.verdict()).isEqualTo(verdict);
    assertThat(VerdictText.reason(run)).contains("90% of the load of steady was never sent");
  }

  /** The recovery takes 30 s, from the 70th. */
  @ParameterizedTest
  @CsvSource({"35s, PASS", "27s, INCONCLUSIVE", "20s, FAIL"})
  void aStallOfLagdrillIsNamedAndFailsNoBudget(String budget, Verdict verdict) throws IOException {
    Analysis run =
        of(
            new SimulatedRun()
                .set("phases.recovery.budget=" + budget)
                .signal(Gauge.STALL.key(), at -> at == 80 ? 4 : Double.NaN));
    assertThat(run.verdict()).isEqualTo(verdict);
    assertThat(VerdictText.reason(run)).containsOnlyOnce("lagdrill itself stood still for 4s");
  }

  @Test
  void aStallOfLagdrillFailsNoExpectation() throws IOException {
    SimulatedRun simulated =
        new SimulatedRun()
            .signal(Gauge.STALL.key(), at -> at == 80 ? 4 : Double.NaN)
            .signal("db.latency", at -> at == 80 ? 4 : 0.01);
    assertThat(expectation(simulated, "max(db.latency) < 1s").result())
        .isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(expectation(simulated, "recovery.time < 28s").result())
        .isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(expectation(simulated, "max(db.latency) < 1ms").result()).isEqualTo(Verdict.FAIL);
  }

  @Test
  void rebalancesDuringAPhaseAreOnlyTheUnplannedOnes() throws IOException {
    SimulatedRun simulated = new SimulatedRun().with(it -> it.rebalances = 3);
    simulated.events.addAll(
        List.of(
            TimelineEvent.unplannedRebalance(5, "g"),
            TimelineEvent.unplannedRebalance(30, "g"),
            TimelineEvent.unplannedRebalance(80, "g"),
            new TimelineEvent(
                85, TimelineEvent.Type.REBALANCE, "g has regrouped as ordered, with 4 in it"),
            new TimelineEvent(
                90, TimelineEvent.Type.REBALANCE, "g rebalances around its stalled consumer")));
    assertThat(expectation(simulated, "{that: rebalances == 0, during: recovery}").observed())
        .isEqualTo(1);
    assertThat(expectation(simulated, "rebalances == 0").observed())
        .as("all but warm-up")
        .isEqualTo(2);
    assertThat(expectation(simulated, "no_risk(rebalance_storm)").result()).isEqualTo(Verdict.FAIL);
    assertThat(
            expectation(simulated, "{that: no_risk(rebalance_storm), during: recovery}").result())
        .isEqualTo(Verdict.PASS);
  }

  @Test
  void throttledCountsOnlyThePhasesThatItNames() throws IOException {
    SimulatedRun simulated =
        new SimulatedRun().set("guards=[{when: drain.rate > 2k/s, then: throttle_drain}]");
    assertThat(
            expectation(simulated, "{that: throttled == 0, during: [warmup, backlog]}").observed())
        .isZero();
    assertThat(expectation(simulated, "{that: throttled == 0, during: recovery}").observed())
        .isBetween(58.0, 64.0);
  }

  @Test
  void aThresholdGivenAsAShareOfCapacityIsShownInItsOwnUnit() throws IOException {
    SimulatedRun simulated =
        new SimulatedRun()
            .set("postgres.url=postgresql://db/app", "postgres.capacity.qps=10000")
            .signal("db.qps", 2000);
    assertThat(CheckText.observed(expectation(simulated, "max(db.qps) <= 70%")))
        .isEqualTo("2k/s against 7k/s");
    assertThat(CheckText.observed(expectation(simulated, "max(db.qps) <= 7k/s"))).isEqualTo("2k/s");
  }

  @Test
  void theAuditCommandPrintsCountsAndThenConclusions() throws IOException {
    assertThat(AuditText.lines(of(new SimulatedRun().with(it -> it.rejected = 1000)).auditResult()))
        .satisfiesExactly(
            line -> assertThat(line).startsWith("g: ").contains("1,000 rejected", "0 lost"),
            line -> assertThat(line).isEqualTo("The audit is clean."),
            line ->
                assertThat(line).startsWith("The database rejected 0.794% of the messages of g"));
  }
}
