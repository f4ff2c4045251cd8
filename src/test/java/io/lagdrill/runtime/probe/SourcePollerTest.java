package io.lagdrill.runtime.probe;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.testing.Eventually;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class SourcePollerTest {
  private static final String CPU = Signal.BROKER_CPU.key();

  private volatile double clock;

  private static final class Fake implements SignalSource {
    final String name;
    final String fleet;
    final String signal;
    final CountDownLatch closed = new CountDownLatch(1);
    volatile Callable<Double> value;

    Fake(String name, String fleet, String signal, Callable<Double> value) {
      this.name = name;
      this.fleet = fleet;
      this.signal = signal;
      this.value = value;
    }

    @Override
    public Map<String, Reading> read(double elapsed) throws Exception {
      return Map.of(signal, Reading.at(value.call(), elapsed));
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public String fleet() {
      return fleet;
    }

    @Override
    public Set<String> signals() {
      return Set.of(signal);
    }

    @Override
    public Duration maxAge() {
      return Duration.ofSeconds(10);
    }

    @Override
    public Duration interval() {
      return Duration.ZERO;
    }

    @Override
    public void close() {
      closed.countDown();
    }

    void breakDown(SourcePoller poller) {
      value =
          () -> {
            throw new IOException("gone");
          };
      Eventually.holds(() -> assertThat(poller.trouble(signal)).contains(name + ": gone"));
    }
  }

  private static void awaitValue(SourcePoller poller, String signal, double value) {
    Eventually.holds(() -> assertThat(poller.readings().get(signal).value()).isEqualTo(value));
  }

  @Test
  void oneBrokerUnseenBlindsTheSignalUntilItIsBack() {
    Fake calm = new Fake("one", "hosts", CPU, () -> 0.2);
    Fake busy = new Fake("two", "hosts", CPU, () -> 0.9);
    try (SourcePoller poller = SourcePoller.start(List.of(calm, busy), () -> clock)) {
      awaitValue(poller, CPU, 0.9);
      busy.breakDown(poller);
      assertThat(poller.readings()).as("the last reading is not given again").isEmpty();
      clock = 9;
      assertThat(poller.blind()).isEmpty();
      clock = 11;
      assertThat(poller.readings()).isEmpty();
      assertThat(poller.blind()).containsExactly(CPU);

      busy.value = () -> 0.1;
      awaitValue(poller, CPU, 0.2);
      assertThat(poller.blind()).isEmpty();
    }
  }

  @Test
  void anotherKindOfSourceKeepsASignalInSight() {
    Fake exporter = new Fake("exporter", "hosts", CPU, () -> 0.9);
    try (SourcePoller poller =
        SourcePoller.start(
            List.of(exporter, new Fake("jmx", "jmx", CPU, () -> 0.5)), () -> clock)) {
      awaitValue(poller, CPU, 0.9);
      exporter.breakDown(poller);
      clock = 11;
      awaitValue(poller, CPU, 0.5);
      assertThat(poller.origins()).containsEntry(CPU, "exporter; jmx");
    }
  }

  @Test
  void aHangingSourceDelaysNoOtherAndIsBlindOnlyAfterItsGrace() throws InterruptedException {
    Fake stuck =
        new Fake("stuck", "stuck", "checkout", () -> new LinkedBlockingQueue<Double>().take());
    try (SourcePoller poller =
        SourcePoller.start(List.of(stuck, new Fake("a", "a", CPU, () -> clock)), () -> clock)) {
      clock = 5;
      awaitValue(poller, CPU, 5);
      assertThat(poller.blind()).isEmpty();
      clock = 11;
      awaitValue(poller, CPU, 11);
      assertThat(poller.blind()).containsExactly("checkout");
    }
    assertThat(stuck.closed.await(30, TimeUnit.SECONDS)).isTrue();
  }

  @Test
  void theWorstOfFreeSpaceIsTheLeast() {
    String free = Gauge.BROKER_FREE.key();
    List<SignalSource> sources =
        List.of(new Fake("a", "hosts", free, () -> 5.0), new Fake("b", "hosts", free, () -> 3.0));
    try (SourcePoller poller = SourcePoller.start(sources, () -> clock)) {
      awaitValue(poller, free, 3);
    }
  }

  @Test
  void aSourceThatHangsDoesNotRepeatItsLastReading() throws InterruptedException {
    Fake source = new Fake("database", "database", CPU, () -> 0.2);
    CountDownLatch hanging = new CountDownLatch(1);
    try (SourcePoller poller = SourcePoller.start(List.of(source), () -> clock)) {
      awaitValue(poller, CPU, 0.2);
      source.value =
          () -> {
            hanging.countDown();
            return new LinkedBlockingQueue<Double>().take();
          };
      hanging.await();
      clock = 3;
      assertThat(poller.readings()).isEmpty();
      assertThat(poller.blind()).isEmpty();
    }
  }

  @Test
  void aPrometheusQueryIsAsOldAsItsRangeAndAScrape() {
    Duration maxAge = Duration.ofSeconds(90);
    assertThat(CustomSignalSources.delay("up{job=\"a\"}", maxAge)).isEqualTo(15);
    assertThat(CustomSignalSources.delay("rate(a[30s]) / rate(b[1m30s])", maxAge)).isEqualTo(105);
  }
}
