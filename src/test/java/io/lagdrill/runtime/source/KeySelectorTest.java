package io.lagdrill.runtime.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.drill.Workload;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.message.MessageGenerator;
import io.lagdrill.drill.message.MessageGenerators;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeySelectorTest {
  private static List<byte[]> keys(String spec, int producer, int count) {
    Workload workload =
        DrillLoader.parse(
                "name: t\ngroups: {g: {}}\nphases: [{steady: {for: 1s}}]\nworkload: {rate: 1/s, sizes: 1B, topics: {t: {%s}}}"
                    .formatted(spec))
            .workload();
    MessageGenerator generator = new MessageGenerators(workload, 0).of("t", producer);
    return Stream.generate(() -> generator.next(0).key()).limit(count).toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "keys: {count: 1k}",
        "keys: {count: 20k, zipf: 1}",
        "keys: {count: 1M, zipf: 1.2, format: uuid}",
        "keys: {count: 50k, hot: 60%}"
      })
  void itTakesItsShareOfLaterMessagesAndEachKeyWholly(String spec) {
    KeySelector selector = new KeySelector(keys(spec, 0, 200_000), 0.01);
    List<byte[]> later = keys(spec, 1, 200_000);
    Map<String, Boolean> decisions = new HashMap<>();
    int taken = 0;
    for (int i = 0; i < later.size(); i++) {
      byte[] key = later.get(i);
      boolean takes = selector.takes(key, i, 1);
      taken += takes ? 1 : 0;
      Boolean before = key == null ? null : decisions.put(new String(key, UTF_8), takes);
      if ((before != null && before != takes) || (!takes && selector.takes(key, i, 0.5))) {
        throw new AssertionError("the choice of a key changed at message " + i);
      }
    }
    assertThat(taken).isBetween(1800, 2200);
  }

  @Test
  void aFewKeysCannotMakeUpASmallShare() {
    assertThat(new KeySelector(keys("keys: {count: 20}", 0, 5000), 0.01).share()).isZero();
    assertThat(new KeySelector(keys("keys: {count: 20}", 0, 5000), 0.25).share())
        .isBetween(0.22, 0.28);
  }
}
