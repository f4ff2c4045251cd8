package io.lagdrill.workflow.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.testing.Eventually;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.StandIn;
import io.lagdrill.testing.TestSql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SafeRateIT {

  @TempDir Path dir;

  private ObservedRun run() {
    return new ObservedRun(dir.resolve("run"));
  }

  private Path drill(StandIn shop, long backlog) throws IOException {
    return Lagdrill.drill(dir, shopDrill(shop.url(), backlog));
  }

  private Lagdrill.Running search(Path drill, Object... more) {
    return Lagdrill.start(
        Stream.concat(
                Stream.of("safe-rate", drill, "--yes", "--out", run().path()), Stream.of(more))
            .toArray());
  }

  @AfterEach
  void clean() {
    if (!run().journal().isEmpty() && !run().record().cleaned()) {
      Lagdrill.run("ctl", run().path(), "abort");
      Eventually.holds(() -> Lagdrill.run("clean", run().path()).exits(0));
    }
  }

  @Test
  void theSearchBacksOffAtOnceAndAnAbortStillEndsInAnAudit() throws Exception {
    try (StandIn shop = new StandIn(115, run())) {
      Lagdrill.Running search = search(drill(shop, 5000)).awaitOutput("breaks the limit of shop");
      search.await("the shop's recovery", () -> shop.breaches() > 0);
      Lagdrill.run("ctl", run().path(), "abort").exits(0);
      search.finish().exits(3);

      assertThat(shop.highestRate()).isBetween(115.0, 1.5 * 115);
      assertThat(shop.longestBreach()).isLessThan(5);
    }
    JsonNode report = Lagdrill.report(run().path());
    assertThat(report.at("/safe_rate/rate").isNull()).isTrue();
    assertThat(run().record().beganCold(1)).isTrue();
    assertThat(run().audit("billing").findings()).isEmpty();
    assertThat(run().audit("billing").pending()).isPositive();
    assertThat(report.get("canaries"))
        .hasSize(3)
        .allMatch(canary ->
            canary.get("baseline_seconds").asDouble() > 0 && canary.get("errors").asLong() == 0);
    assertThat(TestSql.number("SELECT sum(n) FROM " + run().names().schema() + ".carts"))
        .isCloseTo(report.at("/canaries/checkout/requests").asLong(), within(30L));
    assertThat(Lagdrill.run("clean", run().path()).exits(0).out()).contains("2 topics");
  }

  @Test
  void aCanaryThatFailsOrReachesOutsideTheSchemaStopsTheDrillBeforeAnyLoad() throws Exception {
    TestSql.execute("CREATE TABLE canary_bystander AS SELECT 0 AS n");
    try (StandIn shop = new StandIn(1, run())) {
      Path drill = drill(shop, 1);

      assertThat(
              search(drill, "--set", "canaries.checkout.sql=UPDATE canary_bystander SET n = 1")
                  .finish()
                  .exits(2)
                  .err())
          .contains("canaries.checkout.sql would change canary_bystander");
      assertThat(
              search(drill, "--set", "canaries.shop.http=" + shop.url() + "/s3cret")
                  .finish()
                  .exits(2)
                  .err())
          .contains("the canary shop fails before any load: it answers HTTP 404")
          .doesNotContain("s3cret");
      assertThat(TestSql.number("SELECT n FROM canary_bystander")).isZero();
      assertThat(run().path()).doesNotExist();
    } finally {
      TestSql.execute("DROP TABLE canary_bystander");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {170, 1700, 17_000})
  @Tag("slow")
  void theAnswerIsJustUnderARateThatItIsNotTold(int knee) throws Exception {
    try (StandIn shop = new StandIn(knee, run())) {
      long started = System.nanoTime();
      Lagdrill.Result result = search(drill(shop, 500_000), "--json").finish().exits(0);
      JsonNode answer = new ObjectMapper().readTree(result.out()).get("safe_rate");
      System.out.printf(
          "knee %d: answer %.0f in %.0f s, at most %.0f, %d breaches of up to %.1f s%n",
          knee,
          answer.get("rate").asDouble(),
          (System.nanoTime() - started) / 1e9,
          shop.highestRate(),
          shop.breaches(),
          shop.longestBreach());

      assertThat(answer.get("rate").asDouble()).isBetween(0.85 * knee, 1.0 * knee);
      assertThat(answer.get("limited_by").asText()).isEqualTo("shop");
      assertThat(answer.at("/groups/billing/per_consumer").asDouble())
          .isCloseTo(answer.get("rate").asDouble() / 2, withinPercentage(0.1));
      assertThat(shop.highestRate()).isLessThanOrEqualTo(1.5 * knee);
      assertThat(shop.longestBreach()).isLessThanOrEqualTo(5);
    }
  }

  @Test
  @Tag("slow")
  void itWorksWithWorkersAndGoesOnAfterCtrlC() throws Exception {
    try (StandIn shop = new StandIn(250, run())) {
      Path drill = drill(shop, 500);
      Lagdrill.Running worker = Lagdrill.start("worker", drill, "--set", "workers=1");
      try (Lagdrill.Running first =
          Lagdrill.spawn(
              "safe-rate",
              drill,
              "--yes",
              "--out",
              run().path(),
              "--set",
              "workers=1",
              "--set",
              "phases.backlog.rate=2k/s")) {
        first.awaitOutput("breaks the limit of shop").signal("INT").finish().exits(130);
      }

      Lagdrill.run("resume", run().path()).exits(0);
      worker.finish().exits(0);

      JsonNode answer = Lagdrill.report(run().path()).get("safe_rate");
      assertThat(answer.get("rate").asDouble()).isBetween(0.85 * 250, 250.0);

      assertThat(run().told("topped up")).isTrue();
    }
  }

  @Test
  @Tag("slow")
  void withoutHarmTheConsumersAreTheLimit() throws Exception {
    try (StandIn shop = new StandIn(1e9, run())) {
      assertThat(
              search(drill(shop, 20_000), "--set", "groups.billing.work=10ms")
                  .finish()
                  .exits(0)
                  .out())
          .contains("consumers are the limit");
    }
    assertThat(Lagdrill.report(run().path()).at("/safe_rate/limited_by").isNull()).isTrue();
  }

  @Test
  @Tag("slow")
  void normalTrafficThatBreaksALimitFails() throws Exception {
    try (StandIn shop = new StandIn(50, run())) {
      assertThat(search(drill(shop, 1000)).finish().exits(1).out())
          .contains("even the live traffic alone breaks");
    }
  }

  private static String shopDrill(String url, long backlog) {
    return """
    workload: {rate: 100/s, sizes: 100B, topics: {orders: {partitions: 4}}}
    groups: {billing: {consumers: 2}}
    canaries:
      shop: {http: '%s/health', rate: 20/s, limit: 400ms}
      tail: {kafka: {}}
      checkout:
        setup: CREATE TABLE carts AS SELECT generate_series(1, 10) AS id, 0 AS n
        sql: UPDATE carts SET n = n + 1 WHERE id = {{number 1..10}}
    phases:
      - backlog: {rate: 100k/s, until: %d}
      - recovery: {rate: 100%%, budget: 5m, cold: ["true"]}
    """
        .formatted(url, backlog);
  }
}
