package io.lagdrill.engine;

import static io.lagdrill.engine.SearchSimulation.above;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.engine.search.SearchHold;
import io.lagdrill.engine.search.SearchResult;
import io.lagdrill.engine.search.SearchStep;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SearchTest {
  private static final int SEEDS = Integer.getInteger("search.seeds", 12);

  @TempDir Path dir;

  private static double knee(int seed) {
    return 150 * Math.pow(100, new Random(seed * 104_729L).nextDouble());
  }

  private static int longestBreach(SearchSimulation search, double knee) {
    int longest = 0;
    int seconds = 0;
    for (double rate : search.rates) {
      seconds = rate > knee ? seconds + 1 : 0;
      longest = Math.max(longest, seconds);
    }
    return longest;
  }

  /** Each request is slow with a chance, on top of what another rule makes slow. */
  private static SearchSimulation.Harm withOutliers(SearchSimulation.Harm harm, double chance) {
    return (rate, random) ->
        Math.max(
            harm.overLimit(rate, random),
            (int) random.doubles(SearchSimulation.REQUESTS).filter(draw -> draw < chance).count());
  }

  /** Each second has a chance of a stall that breaks the limit by itself, whatever the rate. */
  private static SearchSimulation.Harm withStalls(SearchSimulation.Harm harm, double chance) {
    return (rate, random) ->
        Math.max(harm.overLimit(rate, random), random.nextDouble() < chance ? 20 : 0);
  }

  @Test
  void aJumpInLatencyIsFoundQuicklyAndPassedOnlyBrieflyAndByLittle() throws IOException {
    for (int seed = 0; seed < SEEDS; seed++) {
      double knee = knee(seed);
      SearchSimulation search = new SearchSimulation(dir, above(knee), seed).finish();

      assertThat(search.result().outcome())
          .as("seed %d", seed)
          .isEqualTo(SearchResult.Outcome.ANSWERED);
      assertThat(search.result().limitedBy()).isEqualTo("c");
      assertThat(search.answer().totalRate()).isBetween(0.85 * knee, knee);
      assertThat(Collections.max(search.rates)).isLessThan(1.35 * knee);
      assertThat(longestBreach(search, knee)).isEqualTo(1);
      assertThat(search.rates.size()).isLessThan(140);
      assertThat(search.answer().rate("g"))
          .isCloseTo(3 * search.answer().rate("h"), withinPercentage(3));
    }
  }

  @ParameterizedTest
  @CsvSource({"0.001, 0", "0.003, 0", "0.01, 0", "0, 0.005", "0, 0.02", "0, 0.1", "0.002, 0.01"})
  void noiseEndsInARightAnswerOrInNone(double outliers, double stalls) throws IOException {
    int wrong = 0;
    int unanswered = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      double knee = knee(seed);
      SearchSimulation search =
          new SearchSimulation(dir, withStalls(withOutliers(above(knee), outliers), stalls), seed)
              .finish();
      if (search.result().outcome() == SearchResult.Outcome.NOISY) {
        unanswered++;
      } else {
        double rate = search.state.search().confirmedStep().map(SearchStep::totalRate).orElse(0.0);
        assertThat(rate).as("seed %d", seed).isLessThanOrEqualTo(knee);
        wrong += rate < 0.85 * knee ? 1 : 0;
      }
    }
    System.out.printf(
        "outliers %s, stalls %s: %d too low and %d unanswered of %d%n",
        outliers, stalls, wrong, unanswered, SEEDS);
    // Several stalls in a row can look like a limit, in about one search of fifty.
    assertThat(wrong).isLessThanOrEqualTo(1 + SEEDS / 40);
    if (outliers < 0.005 && stalls < 0.01) {
      assertThat(unanswered).isLessThanOrEqualTo(SEEDS / 10);
    }
  }

  @Test
  void slowRequestsThatOnlyGrowMoreFrequentGiveARateWithRoomToSpare() throws IOException {
    for (int seed = 0; seed < SEEDS; seed++) {
      // Two requests are slow for every 20,000 messages, so 1% of them are at 5,000 a second.
      double[] written = {0};
      SearchSimulation search =
          new SearchSimulation(
                  dir,
                  (rate, random) -> {
                    int segments =
                        (int) ((written[0] + rate) / 20_000) - (int) (written[0] / 20_000);
                    written[0] += rate;
                    return 2 * segments;
                  },
                  seed)
              .finish();

      assertThat(search.answer().totalRate()).as("seed %d", seed).isBetween(2000.0, 4300.0);
    }
  }

  @Test
  void harmThatTakesLongToBuildUpLowersTheAnswer() throws IOException {
    // A queue fills above 1,000 messages a second, and the canary's latency rises with it.
    double[] queue = {0};
    SearchSimulation search =
        new SearchSimulation(
            dir,
            (rate, random) -> {
              queue[0] = rate == 0 ? 0 : Math.max(0, queue[0] + rate - 1000);
              return queue[0] > 3000 ? SearchSimulation.REQUESTS : 0;
            },
            1);
    search.signals.put("canary.c", rate -> 0.02 * queue[0] / 3000);

    assertThat(search.finish().answer().totalRate()).isBetween(850.0, 1100.0);
    assertThat(search.state.search().steps())
        .anyMatch(step -> step.kind() == SearchStep.Kind.CONFIRM && !step.passed());
  }

  @Test
  void consumersThatHarmNothingAreTheLimit() throws IOException {
    SearchSimulation search = new SearchSimulation(dir, above(1e9), 1);
    search.speeds.putAll(Map.of("g", 900.0, "h", 2000.0));

    assertThat(search.finish().result())
        .isEqualTo(new SearchResult(SearchResult.Outcome.ANSWERED, null, null));
    assertThat(search.answer().totalRate()).isCloseTo(2900, withinPercentage(1));
  }

  @Test
  void aGroupThatWasHeldUpDoesNotLeapOnceItIsFree() throws IOException {
    SearchSimulation search = new SearchSimulation(dir, above(3000), 1);
    search.speeds.put("g", 100.0);
    while (search.rates.isEmpty() || Collections.max(search.rates) < 1500) {
      search.tick();
    }
    search.speeds.remove("g");

    assertThat(Collections.max(search.finish().rates)).isLessThan(1.35 * 3000);
  }

  @Test
  void liveTrafficThatBreaksALimitGivesNoRate() throws IOException {
    assertThat(new SearchSimulation(dir, above(50), 1).finish().result().outcome())
        .isEqualTo(SearchResult.Outcome.LOWEST_RATE_BREAKS);
    SearchSimulation neverQuiet = new SearchSimulation(dir, above(-1), 1).finish();
    assertThat(neverQuiet.result().outcome()).isEqualTo(SearchResult.Outcome.BROKEN_AT_REST);
    assertThat(neverQuiet.rates).containsOnly(0.0);
  }

  @Test
  void aSmallBacklogIsToppedUp() throws IOException {
    SearchSimulation search =
        new SearchSimulation(
                dir, above(5000), 1, "phases.backlog.rate=20k/s", "phases.backlog.until=1k")
            .finish();

    assertThat(search.events).anyMatch(text -> text.contains("topped up"));
    assertThat(search.answer().totalRate()).isBetween(0.85 * 5000, 5000.0);
  }

  @Test
  void aTopUpObeysTheBacklogsRampAndGuards() throws IOException {
    SearchSimulation search =
        new SearchSimulation(
            dir,
            above(5000),
            1,
            "phases.backlog.rate=20k/s",
            "phases.backlog.until=100",
            "phases.backlog.ramp=100s",
            "guards=[{when: load.rate > 2k/s, during: backlog, then: abort}]");

    assertThat(search.finish().state.current().index()).isEqualTo(1);
    assertThat(search.state.ending().reason()).matches("load.rate is 2[.\\d]*k/s, over 2k/s.*");
  }

  @Test
  void aDegradeGuardCutsTheBacklogShortAndTheSearchGoesOn() throws IOException {
    SearchSimulation search =
        new SearchSimulation(
            dir, above(1000), 1, "guards=[{when: load.rate > 100k/s, then: degrade}]");

    assertThat(search.finish().state.phases().get(0).outcome())
        .isEqualTo(PhaseState.Outcome.DEGRADED);
    assertThat(search.answer().totalRate()).isBetween(850.0, 1000.0);
  }

  @Test
  void aGroupThatFailedToKeepUpIsWaitedForAndLeftOutOfTheAnswer() throws IOException {
    SearchSimulation search =
        new SearchSimulation(
            dir,
            above(1000),
            1,
            "phases.backlog.until=600k",
            "phases.backlog.consumers={h: running}");
    search.speeds.put("h", 1500.0);

    assertThat(search.finish().events)
        .containsOnlyOnce("h was to keep up and has fallen behind, so the search waits for it");
    assertThat(search.answer().rate("h")).isEqualTo(25);
    assertThat(search.answer().totalRate()).isBetween(850.0, 1000.0);
  }

  @Test
  void aGroupThatKeepsUpIsNeverSlowed() throws IOException {
    SearchSimulation search =
        new SearchSimulation(
            dir,
            above(2000),
            1,
            "phases.backlog.rate=4k/s",
            "phases.backlog.until=300k",
            "phases.backlog.consumers={h: running}");
    while (search.state == null || search.state.ending() == null) {
      assertThat(
              search.state == null
                  ? ConsumerActivity.RUNNING
                  : search.state.order().group("h").activity())
          .isEqualTo(ConsumerActivity.RUNNING);
      search.tick();
    }

    assertThat(search.answer().caps()).containsOnlyKeys("g");
    assertThat(search.answer().rate("h")).isEqualTo(25);
    assertThat(search.answer().totalRate()).isBetween(0.85 * 2000, 2000.0);
  }

  @ParameterizedTest
  @CsvSource({
    "warn, 0",
    "throttle_drain, 0",
    "hold_load, 0",
    "degrade, 0",
    "abort, 0",
    "abort, 1m"
  })
  void aGuardIsALimitThatTheSearchStaysUnder(String action, String length) throws IOException {
    SearchSimulation search =
        new SearchSimulation(
            dir,
            above(1e9),
            1,
            "guards=[{when: broker.cpu > 80%%, for: %s, during: recovery, then: %s}]"
                .formatted(length, action));
    search.signals.put("broker.cpu", rate -> 0.2 + rate / 10_000);

    assertThat(search.finish().state.ending().kind()).isEqualTo(DrillEnding.Kind.FINISHED);
    assertThat(search.result().limitedBy()).isEqualTo("broker.cpu > 80%");
    assertThat(search.answer().totalRate()).isBetween(0.75 * 6000, 6000.0);
  }

  @Test
  void aGuardThatAsksForAFastRecoveryDoesNotEndTheSearch() throws IOException {
    SearchSimulation search =
        new SearchSimulation(
            dir, above(1000), 1, "guards=[{when: lag.growth > 0, during: recovery, then: abort}]");
    search.signals.put("lag.growth", rate -> 100 - rate);

    assertThat(search.finish().result().limitedBy()).isEqualTo("c");
  }

  @Test
  void theConfirmationWaitsForACheckpointAsLongAsTheBudgetWarrants() throws IOException {
    for (String budget : List.of("5m", "2h")) {
      SearchSimulation search =
          new SearchSimulation(dir, above(1000), 1, "phases.recovery.budget=" + budget);
      search.signals.put(Gauge.POSTGRES_CHECKPOINTS.key(), rate -> Math.floor(search.now / 300));

      assertThat(search.finish().answer().checkpoint()).isEqualTo(budget.equals("2h"));
      assertThat(search.answer().to()).isLessThanOrEqualTo(budget.equals("2h") ? 310 : 120);
    }
  }

  @Test
  void aPauseStartsTheHoldAgainAndOtherSettingsStartTheSearchAgain() throws IOException {
    SearchSimulation search = new SearchSimulation(dir, above(1000), 1);
    search.untilConfirming();
    search.tick(new EngineCommand.Pause());
    search.tick();
    assertThat(search.rates).last().isEqualTo(0.0);
    double continued = search.now;
    search.tick(new EngineCommand.Continue());
    search.untilConfirming();
    assertThat(((SearchHold) search.state.search().activity()).from()).isGreaterThan(continued);

    search.tick(new EngineCommand.Tune("g", search.state.overrides().group("g"), "batch=10"));

    assertThat(search.state.search().steps()).isEmpty();
    assertThat(search.finish().answer().totalRate()).isBetween(850.0, 1000.0);
  }
}
