package io.lagdrill.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.journal.FaultRecord;
import io.lagdrill.protocol.Event;
import io.lagdrill.signal.Gauge;
import io.lagdrill.testing.Paper;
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

  private Analysis of(Paper paper) throws IOException {
    return paper.analyse(dir);
  }

  private Check expectation(Paper paper, String claim) throws IOException {
    List<Check> checks = of(paper.set("expect=[" + claim + "]")).checks();
    return checks.get(checks.size() - 1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"groups.g.sink.mode=none", "groups.g.external={id: app, pause: [a], resume: [b]}"})
  void aGroupWithNoRowsIsNotAudited(String group) throws IOException {
    Path run = new Paper().set(group).write(dir);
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
    Analysis run = of(new Paper().set("groups.reader={sink: {mode: none}}"));
    assertThat(run.reason())
        .endsWith("the audit is clean for g; the messages of reader are not audited");
    assertThat(run.checks()).extracting(Check::key).containsExactly("pass", "pass", "skipped");
  }

  @Test
  void aRowCountProvesNeitherNoLossNorNoDouble() throws IOException {
    Path run =
        new Paper()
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
        new Paper().set("groups.g.sink.mode=none").with(it -> it.startedMillis += 1000).write(dir);
    assertThat(Lagdrill.run("compare", new Paper().write(dir), unaudited).exits(4).out())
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
    Analysis run = of(new Paper().set("expect=[" + claim + "]").with(it -> it.rejected = rejected));
    assertThat(run.verdict()).isEqualTo(verdict);
    assertThat(run.reason())
        .containsOnlyOnce("the database rejected " + share)
        .contains("no such parent");
  }

  @Test
  void aSteadyPhaseThatFallsShortIsInconclusive() throws IOException {
    assertThat(of(new Paper().set(STEADY).with(it -> it.loadLimit = 950)).reason())
        .doesNotContain("load");
    Analysis run = of(new Paper().set(STEADY).with(it -> it.loadLimit = 850));
    assertThat(run.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(run.reason())
        .isEqualTo("15% of the load of steady was never sent (15k of 100k messages)");
  }

  @Test
  void shortfallInAnotherPhaseIsOnlyStated() throws IOException {
    Analysis run = of(new Paper().with(it -> it.loadLimit = 1000));
    assertThat(run.verdict()).isEqualTo(Verdict.PASS);
    assertThat(run.reason()).contains("50% of the load of backlog was never sent");
  }

  @Test
  void aDiskThatCouldNotBeReadExplainsNoShortfall() throws IOException {
    Analysis run =
        of(
            new Paper()
                .set(STEADY)
                .signal("broker.disk_used", at -> at >= 20 && at < 60 ? Double.NaN : 0.1));
    assertThat(run.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(run.reason()).startsWith("40% of the load").endsWith("disk protection held it back");
  }

  @Test
  void aGuardExplainsTheLoadThatItHeldBack() throws IOException {
    Analysis run =
        of(new Paper().set(STEADY, "guards=[{when: load.rate > 500/s, then: throttle_load}]"));
    assertThat(run.verdict()).isEqualTo(Verdict.PASS);
    assertThat(run.reason()).contains("of the load of steady was never sent", "a guard");
  }

  @ParameterizedTest
  @CsvSource({
    "stop_broker, 95, PASS",
    "stop_broker, 20, INCONCLUSIVE",
    "kill_consumer, 95, INCONCLUSIVE"
  })
  void aFaultExplainsOnlyTheLoadThatItCanHaveStopped(String kind, double undone, Verdict verdict)
      throws IOException {
    Paper paper =
        new Paper()
            .set(STEADY, "faults=[{during: steady, do: " + kind + "}]")
            .with(it -> it.loadLimit = 100);
    paper.faults.add(new FaultRecord(1, 0, kind.equals("kill_consumer") ? "g" : "1", 0, undone));
    Analysis run = of(paper);
    assertThat(run.verdict()).isEqualTo(verdict);
    assertThat(run.reason()).contains("90% of the load of steady was never sent");
  }

  /** The recovery takes 30 s, from the 70th. */
  @ParameterizedTest
  @CsvSource({"35s, PASS", "27s, INCONCLUSIVE", "20s, FAIL"})
  void aStallOfLagdrillIsNamedAndFailsNoBudget(String budget, Verdict verdict) throws IOException {
    Analysis run =
        of(
            new Paper()
                .set("phases.recovery.budget=" + budget)
                .signal(Gauge.STALL.key(), at -> at == 80 ? 4 : Double.NaN));
    assertThat(run.verdict()).isEqualTo(verdict);
    assertThat(run.reason()).containsOnlyOnce("lagdrill itself stood still for 4s");
  }

  @Test
  void aStallOfLagdrillFailsNoExpectation() throws IOException {
    Paper paper =
        new Paper()
            .signal(Gauge.STALL.key(), at -> at == 80 ? 4 : Double.NaN)
            .signal("db.latency", at -> at == 80 ? 4 : 0.01);
    assertThat(expectation(paper, "max(db.latency) < 1s").result()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(expectation(paper, "recovery.time < 28s").result()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(expectation(paper, "max(db.latency) < 1ms").result()).isEqualTo(Verdict.FAIL);
  }

  @Test
  void rebalancesDuringAPhaseAreOnlyThoseThatNobodyOrdered() throws IOException {
    Paper paper = new Paper().with(it -> it.rebalances = 3);
    paper.events.addAll(
        List.of(
            Event.unorderedRebalance(5, "g"),
            Event.unorderedRebalance(30, "g"),
            Event.unorderedRebalance(80, "g"),
            new Event(85, Event.Type.REBALANCE, "g has regrouped as ordered, with 4 in it"),
            new Event(90, Event.Type.REBALANCE, "g rebalances around its stalled consumer")));
    assertThat(expectation(paper, "{that: rebalances == 0, during: recovery}").observed())
        .isEqualTo(1);
    assertThat(expectation(paper, "rebalances == 0").observed()).as("all but warm-up").isEqualTo(2);
    assertThat(expectation(paper, "no_risk(rebalance_storm)").result()).isEqualTo(Verdict.FAIL);
    assertThat(expectation(paper, "{that: no_risk(rebalance_storm), during: recovery}").result())
        .isEqualTo(Verdict.PASS);
  }

  @Test
  void throttledCountsOnlyThePhasesThatItNames() throws IOException {
    Paper paper = new Paper().set("guards=[{when: drain.rate > 2k/s, then: throttle_drain}]");
    assertThat(expectation(paper, "{that: throttled == 0, during: [warmup, backlog]}").observed())
        .isZero();
    assertThat(expectation(paper, "{that: throttled == 0, during: recovery}").observed())
        .isBetween(58.0, 64.0);
  }
}
