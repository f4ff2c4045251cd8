package io.lagdrill.runtime.canary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.Canary;
import io.lagdrill.journal.CanaryRow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs one canary of 100 requests a second on a clock that the test moves. */
class RequestLogTest {
  private static final Canary CANARY =
      new Canary(
          new Canary.Messages(new Bytes(100)),
          null,
          null,
          null,
          Rate.parse("100/s"),
          Duration.ofMillis(20));

  private double now;
  private final PauseLog pauses = new PauseLog(0);
  private final RequestLog log = new RequestLog("c", CANARY, pauses);
  private final List<CanaryRequest> open = new ArrayList<>();
  private final CanaryScheduler scheduler =
      new CanaryScheduler(
          List.of(
              new CanaryScheduler.Schedule(
                  100,
                  request -> {
                    log.add(request);
                    open.add(request);
                  })),
          () -> now,
          pauses);

  /** Lets time pass, with a server that answers each request once it has an age. */
  private void run(double seconds, double latency) {
    for (long millis = Math.round(seconds * 1000); millis > 0; millis--) {
      now += 0.001;
      scheduler.sendDueRequests();
      open.stream().filter(request -> now - request.due >= latency).forEach(CanaryRequest::succeed);
      open.removeIf(CanaryRequest::ended);
    }
  }

  private double p99() {
    return log.tick(now).get("canary.c").value();
  }

  @Test
  void aServerThatHangsShowsAtOnceAndIsStillSentEveryRequest() {
    run(1, 0.003);
    assertThat(p99()).isBetween(0.003, 0.0045);

    run(1, 1e9);
    Map<String, Reading> readings = log.tick(now);

    assertThat(readings.get("canary.c").value()).isBetween(0.95, 1.05);
    assertThat(readings.get(Canary.overLimitGauge("c")).value()).isBetween(97.0, 100.0);
    assertThat(open.size()).isBetween(100, 101);
  }

  @Test
  void aRequestThatTimesOutIsAnErrorOfTheSecondInWhichItWasDue() {
    List<CanaryRow> rows = new ArrayList<>();
    double overLimit = 0;
    for (int second = 0; second < 7; second++) {
      run(1, 1e9);
      overLimit += log.tick(now).get(Canary.overLimitGauge("c")).value();
      rows.addAll(log.takeCompleteRows());
    }

    assertThat(rows.get(0).elapsed()).isCloseTo(1, withinPercentage(1));
    assertThat(rows)
        .allMatch(
            row -> row.errors() == row.requests() && row.latencies().p99().orElseThrow() == 5);
    assertThat(overLimit).as("each request counts once").isBetween(695.0, 701.0);
    assertThat(log.takeError()).contains("no answer within 5s");
  }

  @Test
  void aQuickFailureCountsAsOverTheLimit() {
    run(0.015, 1e9);
    open.forEach(request -> request.fail("refused"));
    run(0.002, 0);

    assertThat(log.tick(now).get(Canary.overLimitGauge("c")).value()).isEqualTo(2);
    assertThat(log.takeCompleteRows().get(0).errors()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.05, 0.8, 8})
  void aPauseOfThisProcessIsNotBlamedOnTheServer(double pause) {
    run(0.501, 0.003);
    now += pause;
    if (pause > 5) {
      open.forEach(request -> request.fail("the client's own timeout"));
    }
    assertThat(p99()).as("before the scheduler has noticed").isLessThan(0.006);
    run(0.5, 0.003);

    assertThat(p99()).isLessThan(0.006);
    assertThat(log.requests()).isBetween(100L, 104L);
    assertThat(log.takeAllRows()).isNotEmpty().allMatch(row -> row.errors() == 0);
  }

  @Test
  void aPauseDoesNotHideAServerThatIsSlowToo() {
    run(0.3, 0.2);
    now += 0.05;
    run(0.7, 0.2);

    assertThat(p99()).isBetween(0.19, 0.21);
  }
}
