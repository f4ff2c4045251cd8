package io.lagdrill.runtime.probe;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SourcePollerTest {
  private static final String CPU = Signal.BROKER_CPU.key();

  private volatile double clock;

  /** A source whose thread reads only when the test lets it. */
  private static final class Fake implements SignalSource {
    final Semaphore idle = new Semaphore(0);
    final Semaphore readsAllowed = new Semaphore(0);
    final String name;
    final String kind;
    final String signal;
    final CountDownLatch closed = new CountDownLatch(1);
    volatile Callable<Double> value;

    Fake(String name, String kind, String signal, Callable<Double> value) {
      this.name = name;
      this.kind = kind;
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
    public String kind() {
      return kind;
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

    void awaitNextRead() throws InterruptedException {
      idle.release();
      readsAllowed.acquire();
    }

    void beginRead() throws InterruptedException {
      idle.acquire();
      readsAllowed.release();
    }

    void readOnce() throws InterruptedException {
      beginRead();
      idle.acquire();
      idle.release();
    }

    /** Begins a read that never returns. */
    void hang() throws InterruptedException {
      CountDownLatch hanging = new CountDownLatch(1);
      value =
          () -> {
            hanging.countDown();
            return new LinkedBlockingQueue<Double>().take();
          };
      beginRead();
      hanging.await();
    }

    void breakDown(SourcePoller poller) throws InterruptedException {
      value =
          () -> {
            throw new IOException("gone");
          };
      readOnce();
      assertThat(poller.lastError(signal)).contains(name + ": gone");
    }
  }

  private SourcePoller start(Fake... sources) {
    return SourcePoller.start(
        List.of(sources), () -> clock, (source, delay) -> ((Fake) source).awaitNextRead());
  }

  private static void readOnce(Fake... sources) throws InterruptedException {
    for (Fake source : sources) {
      source.readOnce();
    }
  }

  private static void assertValue(SourcePoller poller, String signal, double value) {
    assertThat(poller.readings().get(signal).value()).isEqualTo(value);
  }

  @Test
  void oneBrokerUnseenBlindsTheSignalUntilItIsBack() throws InterruptedException {
    Fake quiet = new Fake("one", "hosts", CPU, () -> 0.2);
    Fake busy = new Fake("two", "hosts", CPU, () -> 0.9);
    try (SourcePoller poller = start(quiet, busy)) {
      readOnce(quiet, busy);
      assertValue(poller, CPU, 0.9);
      busy.breakDown(poller);
      assertThat(poller.readings()).as("the last reading is not given again").isEmpty();
      clock = 9;
      assertThat(poller.blindSignals()).isEmpty();
      clock = 11;
      assertThat(poller.readings()).isEmpty();
      assertThat(poller.blindSignals()).containsExactly(CPU);

      busy.value = () -> 0.1;
      readOnce(quiet, busy);
      assertValue(poller, CPU, 0.2);
      assertThat(poller.blindSignals()).isEmpty();
    }
  }

  @Test
  void anotherKindOfSourceKeepsASignalFromGoingBlind() throws InterruptedException {
    Fake jmx = new Fake("jmx", "jmx", CPU, () -> 0.5);
    Fake exporter = new Fake("exporter", "hosts", CPU, () -> 0.9);
    try (SourcePoller poller = start(exporter, jmx)) {
      readOnce(exporter, jmx);
      assertValue(poller, CPU, 0.9);
      exporter.breakDown(poller);
      clock = 11;
      readOnce(exporter, jmx);
      assertValue(poller, CPU, 0.5);
      assertThat(poller.origins()).containsEntry(CPU, "exporter; jmx");
    }
  }

  @Test
  void aHangingSourceDelaysNoOtherAndIsBlindOnlyAfterItsGrace() throws InterruptedException {
    Fake stuck = new Fake("stuck", "stuck", "checkout", () -> 0.0);
    Fake healthy = new Fake("a", "a", CPU, () -> clock);
    try (SourcePoller poller = start(stuck, healthy)) {
      stuck.hang();
      clock = 5;
      readOnce(healthy);
      assertValue(poller, CPU, 5);
      assertThat(poller.blindSignals()).isEmpty();
      clock = 11;
      readOnce(healthy);
      assertValue(poller, CPU, 11);
      assertThat(poller.blindSignals()).containsExactly("checkout");
    }
    assertThat(stuck.closed.await(30, TimeUnit.SECONDS)).isTrue();
  }

  @Test
  void theWorstOfFreeSpaceIsTheLeast() throws InterruptedException {
    String free = Gauge.BROKER_FREE.key();
    Fake[] sources = {
      new Fake("a", "hosts", free, () -> 5.0), new Fake("b", "hosts", free, () -> 3.0)
    };
    try (SourcePoller poller = start(sources)) {
      readOnce(sources);
      assertValue(poller, free, 3);
    }
  }

  @Test
  void aSourceThatHangsDoesNotRepeatItsLastReading() throws InterruptedException {
    Fake source = new Fake("database", "database", CPU, () -> 0.2);
    try (SourcePoller poller = start(source)) {
      readOnce(source);
      assertValue(poller, CPU, 0.2);
      source.hang();
      clock = 3;
      assertThat(poller.readings()).isEmpty();
      assertThat(poller.blindSignals()).isEmpty();
    }
  }

  @Test
  void aPrometheusQueryIsAsOldAsItsRangeAndAScrape() {
    Duration maxAge = Duration.ofSeconds(90);
    assertThat(CustomSignalSources.delay("up{job=\"a\"}", maxAge)).isEqualTo(15);
    assertThat(CustomSignalSources.delay("rate(a[30s]) / rate(b[1m30s])", maxAge)).isEqualTo(105);
  }
}
