package io.lagdrill.probe;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.signal.Gauge;
import io.lagdrill.signal.Reading;
import io.lagdrill.signal.Signal;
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

class ProbesTest {
  private static final String CPU = Signal.BROKER_CPU.key();

  private volatile double clock;

  private static final class Fake implements Source {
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

    void breakDown(Probes probes) {
      value =
          () -> {
            throw new IOException("gone");
          };
      Eventually.holds(() -> assertThat(probes.trouble(signal)).contains(name + ": gone"));
    }
  }

  private static void awaitValue(Probes probes, String signal, double value) {
    Eventually.holds(() -> assertThat(probes.readings().get(signal).value()).isEqualTo(value));
  }

  @Test
  void oneBrokerUnseenBlindsTheSignalUntilItIsBack() {
    Fake calm = new Fake("one", "hosts", CPU, () -> 0.2);
    Fake busy = new Fake("two", "hosts", CPU, () -> 0.9);
    try (Probes probes = Probes.start(List.of(calm, busy), () -> clock)) {
      awaitValue(probes, CPU, 0.9);
      busy.breakDown(probes);
      assertThat(probes.readings()).as("the last reading is not given again").isEmpty();
      clock = 9;
      assertThat(probes.blind()).isEmpty();
      clock = 11;
      assertThat(probes.readings()).isEmpty();
      assertThat(probes.blind()).containsExactly(CPU);

      busy.value = () -> 0.1;
      awaitValue(probes, CPU, 0.2);
      assertThat(probes.blind()).isEmpty();
    }
  }

  @Test
  void anotherKindOfSourceKeepsASignalInSight() {
    Fake exporter = new Fake("exporter", "hosts", CPU, () -> 0.9);
    try (Probes probes =
        Probes.start(List.of(exporter, new Fake("jmx", "jmx", CPU, () -> 0.5)), () -> clock)) {
      awaitValue(probes, CPU, 0.9);
      exporter.breakDown(probes);
      clock = 11;
      awaitValue(probes, CPU, 0.5);
      assertThat(probes.origins()).containsEntry(CPU, "exporter; jmx");
    }
  }

  @Test
  void aHangingSourceDelaysNoOtherAndIsBlindOnlyAfterItsGrace() throws InterruptedException {
    Fake stuck =
        new Fake("stuck", "stuck", "checkout", () -> new LinkedBlockingQueue<Double>().take());
    try (Probes probes =
        Probes.start(List.of(stuck, new Fake("a", "a", CPU, () -> clock)), () -> clock)) {
      clock = 5;
      awaitValue(probes, CPU, 5);
      assertThat(probes.blind()).isEmpty();
      clock = 11;
      awaitValue(probes, CPU, 11);
      assertThat(probes.blind()).containsExactly("checkout");
    }
    assertThat(stuck.closed.await(30, TimeUnit.SECONDS)).isTrue();
  }

  @Test
  void theWorstOfFreeSpaceIsTheLeast() {
    String free = Gauge.BROKER_FREE.key();
    List<Source> sources =
        List.of(new Fake("a", "hosts", free, () -> 5.0), new Fake("b", "hosts", free, () -> 3.0));
    try (Probes probes = Probes.start(sources, () -> clock)) {
      awaitValue(probes, free, 3);
    }
  }

  @Test
  void aSourceThatHangsDoesNotRepeatItsLastReading() throws InterruptedException {
    Fake source = new Fake("database", "database", CPU, () -> 0.2);
    CountDownLatch hanging = new CountDownLatch(1);
    try (Probes probes = Probes.start(List.of(source), () -> clock)) {
      awaitValue(probes, CPU, 0.2);
      source.value =
          () -> {
            hanging.countDown();
            return new LinkedBlockingQueue<Double>().take();
          };
      hanging.await();
      clock = 3;
      assertThat(probes.readings()).isEmpty();
      assertThat(probes.blind()).isEmpty();
    }
  }

  @Test
  void aPrometheusQueryIsAsOldAsItsRangeAndAScrape() {
    Duration maxAge = Duration.ofSeconds(90);
    assertThat(OwnSignals.delay("up{job=\"a\"}", maxAge)).isEqualTo(15);
    assertThat(OwnSignals.delay("rate(a[30s]) / rate(b[1m30s])", maxAge)).isEqualTo(105);
  }
}
