package io.lagdrill.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.core.signal.LatencyCounts;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LatencyCountsTest {

  @Test
  void thePercentileIsOverALimitExactlyWhenOverAHundredthOfTheRequestsAre() {
    Random random = new Random(7);
    for (int round = 0; round < 300; round++) {
      double limit = new double[] {0.001, 0.02, 0.125, 2.5}[round % 4];
      double[] latencies =
          random
              .longs(1 + random.nextInt(700), 1, Math.round(limit * 1.012e6))
              .mapToDouble(micros -> micros / 1e6)
              .sorted()
              .toArray();
      LatencyCounts counts = new LatencyCounts();
      Arrays.stream(latencies).forEach(counts::add);
      double exact = latencies[(99 * latencies.length + 99) / 100 - 1];

      double p99 = LatencyCounts.parse(counts.text()).p99().orElseThrow();

      assertThat(p99).isBetween(exact, 1.05 * exact + 5e-6);
      assertThat(p99 > limit)
          .isEqualTo(
              Arrays.stream(latencies).filter(one -> one > limit).count() * 100 > latencies.length);
    }
  }
}
