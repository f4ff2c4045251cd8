package io.lagdrill.drill.mask;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.lagdrill.drill.KeySpec;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.message.MessageGenerator;
import io.lagdrill.drill.message.MessageGenerators;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeySkewTest {
  private static KeySpec measured(String keys) {
    MessageGenerator generator =
        new MessageGenerators(
                DrillLoader.parse(
                        "name: t\n"
                            + "groups: {g: {}}\n"
                            + "phases: [{steady: {for: 1s}}]\n"
                            + "workload: {rate: 1/s, sizes: 10KB, topics: {t: {keys: "
                            + keys
                            + "}}}")
                    .workload(),
                0)
            .of("t", 0);
    return KeySkew.of(
            Stream.generate(() -> new String(generator.next(0).key(), UTF_8)).limit(5000).toList(),
            10_000_000)
        .orElseThrow();
  }

  @Test
  void itFindsTheDistributionThatDrewTheKeys() {
    for (long count : new long[] {1, 20, 2000, 100_000}) {
      KeySpec even = measured("{count: " + count + "}");
      assertThat(even).isEqualTo(new KeySpec(even.count(), null, null, null, null));
      assertThat(even.count().value()).isCloseTo(count, withinPercentage(25));
    }
    assertThat(measured("{count: 5k, hot: 30%}").hot().value()).isCloseTo(0.3, within(0.03));
    assertThat(measured("{count: 5, hot: 60%}").hot().value()).isCloseTo(0.6, within(0.03));
    for (double zipf : new double[] {0.7, 1, 1.5}) {
      assertThat(measured("{count: 5k, zipf: " + zipf + "}").zipf()).isCloseTo(zipf, within(0.12));
    }
  }

  @Test
  void aTopicThatMostlyHasNoKeysGetsNone() {
    assertThat(KeySkew.of(Arrays.asList(null, null, "a"), 3)).isEmpty();
  }
}
