package io.lagdrill.runtime.probe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.lagdrill.core.signal.Reading;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CounterRateTest {
  /** Backends that count evenly and each report now and then, sampled with jitter at 4 a second. */
  private static final class Server {
    final Random random;
    final double period;
    final double[] nextReport;
    final double[] reported;
    final CounterRate rate = new CounterRate(3.5);
    double now;
    double truth;

    Server(long seed, int backends, double period) {
      this.random = new Random(seed);
      this.period = period;
      this.nextReport = random.doubles(backends, 0, period).toArray();
      this.reported = new double[backends];
    }

    List<Reading> run(double seconds, double perSecond) {
      List<Reading> readings = new ArrayList<>();
      for (double end = now + seconds; now < end; ) {
        double step = 0.24 + 0.03 * random.nextDouble();
        now += step;
        truth += perSecond * step;
        for (int i = 0; i < reported.length; i++) {
          if (nextReport[i] <= now) {
            reported[i] = (truth - perSecond * (now - nextReport[i])) / reported.length;
            nextReport[i] += period * (1 + 0.05 * random.nextDouble());
          }
        }
        rate.sample(now + 5000, Arrays.stream(reported).sum(), now).ifPresent(readings::add);
      }
      return readings;
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 1, 18", "3, 1, 16", "24, 1, 5", "1, 2, 18", "1, 5, 7", "1, 10, 4"})
  void aSteppingCounterGivesASteadyRate(int backends, double period, double percent) {
    for (long seed = 0; seed < 30; seed++) {
      Server server = new Server(seed, backends, period);
      server.run(3 + 3 * period, 1000);
      List<Reading> readings = server.run(60, 1000);
      assertThat(readings)
          .as("seed %d", seed)
          .hasSizeGreaterThan(200)
          .allSatisfy(reading -> {
            assertThat(reading.value()).isCloseTo(1000, withinPercentage(percent));
            assertThat(reading.to() - reading.from()).isGreaterThan(period - 0.3);
          });
      assertThat(readings.stream().mapToDouble(Reading::value).average().orElseThrow())
          .isCloseTo(1000, withinPercentage(2));
      assertThat(
              readings.stream()
                  .mapToDouble(r -> Math.abs(r.value() - 1000))
                  .average()
                  .orElseThrow())
          .as("the mean error")
          .isLessThan(60);
    }
  }

  @Test
  void fallsToZeroWhenTheCounterStopsAndRisesSoonAfterALongRest() {
    Server server = new Server(1, 4, 1);
    server.run(10, 1000);
    server.run(5, 0);
    assertThat(server.run(60, 0)).isNotEmpty().allMatch(reading -> reading.value() == 0);
    server.run(5, 500);
    assertThat(server.run(2, 500))
        .allSatisfy(reading -> assertThat(reading.value()).isCloseTo(500, withinPercentage(15)));
  }

  @Test
  void aReadingThatStartsAfterAChangeShowsTheNewRate() {
    Server server = new Server(2, 8, 1);
    server.run(10, 1000);
    double settled = server.now + 1.1;
    assertThat(server.run(8, 200))
        .filteredOn(reading -> reading.from() > settled)
        .isNotEmpty()
        .allSatisfy(reading -> assertThat(reading.value()).isCloseTo(200, withinPercentage(15)));
  }

  @Test
  void aResetGivesNoReadingInsteadOfAWrongOne() {
    CounterRate rate = new CounterRate(1);
    List<Double> values = new ArrayList<>();
    for (int tick = 0; tick < 40; tick++) {
      double count = tick < 20 ? 1e6 + 25 * tick : 25 * (tick - 20);
      rate.sample(tick / 4.0, count, tick / 4.0).ifPresent(reading -> values.add(reading.value()));
    }
    assertThat(values).hasSizeBetween(28, 36).allMatch(value -> Math.abs(value - 100) < 1e-6);
  }

  @Test
  void samplesFurtherApartThanTheWindowGiveTheMeanBetweenThem() {
    CounterRate rate = new CounterRate(1);
    assertThat(rate.sample(0, 0, 0)).isEmpty();
    assertThat(rate.sample(3, 300, 3)).contains(new Reading(100, 0, 3));
    assertThat(rate.sample(33, 900, 33)).contains(new Reading(20, 3, 33));
  }
}
