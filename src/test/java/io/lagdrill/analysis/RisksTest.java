package io.lagdrill.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.analysis.risk.RiskAssessment;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.drill.RiskId;
import io.lagdrill.report.text.RiskText;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RisksTest {
  @TempDir Path dir;

  /** Returns a run that shows a risk, or else one that comes close to it. */
  private static SimulatedRun showing(RiskId id, boolean shows) {
    SimulatedRun simulated = new SimulatedRun();
    return switch (id) {
      case CANARY_HARMED -> simulated.canary(at -> at > 70 ? (shows ? 0.05 : 0.006) : 0.003);
      case DATABASE_BOUND ->
          simulated
              .with(it -> it.writing = 0.95)
              .set("phases.recovery.budget=" + (shows ? "20s" : "1m"));
      case LOCK_CONTENTION ->
          simulated.signal("gauge.sessions.locks.g", at -> at > 70 ? (shows ? 0.6 : 0.1) : 0);
      case SLOWS_WITH_SIZE -> simulated.with(it -> it.doublingRows = shows ? 100_000 : 2_000_000);
      case REJECTIONS -> simulated.with(it -> it.rejected = shows ? 500 : 0);
      case NO_OP_WRITES ->
          simulated.set(SimulatedRun.SQL_SINK).with(it -> it.unchanged = shows ? 60_000 : 500);
      case BROKER_QUOTA -> simulated.with(it -> it.throttled = shows ? 0.5 : 0.05);
      case UNEXPLAINED_STALL -> simulated.stop(80, shows ? 88 : 82);
      case POOL_EXHAUSTED -> simulated.signal("group.g.db.pool_wait", shows ? 0.5 : 0.3);
      case DISK_BOUND ->
          simulated
              .signal("broker.io_util", at -> at > 70 ? 0.97 : 0.4)
              .signal("broker.io_await", at -> at > 70 && shows ? 0.04 : 0.001);
      case REBALANCE_STORM -> simulated.with(it -> it.rebalances = shows ? 5 : 1);
      case SLOW_POLL ->
          simulated
              .with(it -> it.working = 0.6)
              .set(
                  "groups.g.consumer={max.poll.interval.ms: 6000, max.poll.records: %d}"
                      .formatted(shows ? 8000 : 500));
      case FETCH_STARVED ->
          simulated
              .set("workload.sizes=100KB")
              .signal("broker.disk_read", 5e8)
              .set(
                  "groups.g.consumer={max.partition.fetch.bytes: %d}"
                      .formatted(shows ? 1 << 20 : 10 << 20));
      case GC_PRESSURE -> simulated.signal("client.gc", at -> shows ? 0.12 : at == 80 ? 0.9 : 0.03);
      case IDLE_CONSUMERS -> simulated.set("groups.g.consumers=" + (shows ? 8 : 6));
      case UNEVEN_ASSIGNMENT -> simulated.set("groups.g.consumers=" + (shows ? 4 : 2));
      case HOT_PARTITION -> simulated.with(it -> it.firstPartitionWeight = shows ? 2.5 : 1.4);
      case LEADER_SKEW -> simulated.with(it -> it.leaders = shows ? 1 : 3);
      case REPLICAS_BEHIND ->
          simulated.signal(
              "broker.under_replicated", at -> at > 30 && at < (shows ? 60 : 33) ? 4 : 0);
      case SWAPPING -> simulated.signal("broker.swap", at -> shows ? at * 1e6 : 4096);
      case HOST_LIMITS -> simulated.with(it -> it.openFiles = shows ? 1024 : 65_536);
      case SMALL_BATCHES ->
          simulated
              .set("workload.producer={linger.ms: 0}")
              .signal("gauge.batch_bytes", shows ? 1100 : 9000);
      case RETENTION_RISK ->
          simulated.set(
              "workload.topics.t.config={retention.ms: %d}".formatted(shows ? 100_000 : 3_600_000));
      case WARM_CACHE -> simulated.signal("broker.disk_read", shows ? 1000 : 1e6);
      case CLIENT_BOUND -> simulated.signal("client.cpu", shows ? 0.95 : 0.6);
      case WEAK_RIG -> simulated.set("workload.producer={acks: %s}".formatted(shows ? "1" : "all"));
    };
  }

  @ParameterizedTest
  @EnumSource
  void eachIsRaisedAloneWithFiguresAndAdvice(RiskId id) throws IOException {
    assertThat(showing(id, true).analyse(dir).risks().raised())
        .singleElement()
        .satisfies(risk -> {
          assertThat(risk.id()).isEqualTo(id);
          assertThat(RiskText.evidence(risk)).containsPattern("\\d").doesNotContain("NaN");
          assertThat(RiskText.advice(risk)).endsWith(".");
        });
  }

  @ParameterizedTest
  @EnumSource
  void aNearMissRaisesNone(RiskId id) throws IOException {
    RiskAssessment risks = showing(id, false).set(SimulatedRun.CANARY).analyse(dir).risks();
    assertThat(risks.raised()).isEmpty();
    assertThat(risks.unchecked()).isEmpty();
  }

  @Test
  void aRiskWithNoEvidenceIsNotCalledAbsent() throws IOException {
    Analysis run =
        new SimulatedRun()
            .signal("broker.swap", Double.NaN)
            .set("expect=[no_risk(swapping)]", SimulatedRun.CANARY)
            .analyse(dir);
    assertThat(run.risks().unchecked()).containsOnlyKeys(RiskId.SWAPPING);
    assertThat(run.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
  }
}
