package io.lagdrill.drill.mask;

import io.lagdrill.core.unit.Count;
import io.lagdrill.core.unit.Share;
import io.lagdrill.drill.KeySpec;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Fits a key distribution to sampled keys. It uses only how often they repeat, so it reveals no
 * key.
 */
public final class KeySkew {
  /** Counts below this are mostly chance, and would flatten the fit. */
  private static final int MIN_SIGNIFICANT_COUNT = 5;

  private static final int FITTED_RANKS = 100;

  /**
   * Under Zipf's law with any usual exponent, the first key is not this far ahead of the second.
   */
  private static final double HOT_KEY_RATIO = 5;

  private KeySkew() {}

  /**
   * Returns the distribution, or empty if most messages have no key.
   *
   * @param topicMessages the number of messages in the whole topic, which bounds its number of keys
   */
  public static Optional<KeySpec> of(List<@Nullable String> keys, long topicMessages) {
    Map<String, Long> byKey = new HashMap<>();
    for (String key : keys) {
      if (key != null) {
        byKey.merge(key, 1L, Long::sum);
      }
    }
    List<Long> counts = byKey.values().stream().sorted(Comparator.reverseOrder()).toList();
    double keyed = counts.stream().mapToLong(count -> count).sum();
    if (2 * keyed <= keys.size()) {
      return Optional.empty();
    }
    // Chao's estimate: the more keys were seen just once, the more were not seen at all.
    double once = Collections.frequency(counts, 1L);
    double unseen = once * (once - 1) / (2 * (Collections.frequency(counts, 2L) + 1));
    Count count =
        new Count(
            (long)
                Math.min(
                    counts.size() + unseen,
                    Math.min(1e9, (double) Math.max(topicMessages, counts.size()))));
    double uniformCount = keyed / count.value();
    double top = counts.getFirst();
    if (top <= uniformCount + 5 * Math.sqrt(uniformCount) + MIN_SIGNIFICANT_COUNT) {
      return Optional.of(new KeySpec(count, null, null, null, null));
    }
    long ranks =
        counts.stream().limit(FITTED_RANKS).filter(each -> each >= MIN_SIGNIFICANT_COUNT).count();
    double second = counts.size() > 1 ? counts.get(1) : 0;
    boolean restIsUniform =
        second <= uniformCount + 5 * Math.sqrt(uniformCount) + MIN_SIGNIFICANT_COUNT;
    if (ranks < 3 || top > HOT_KEY_RATIO * second || (restIsUniform && top > 3 * second)) {
      return Optional.of(
          new KeySpec(count, null, new Share(Math.round(1000 * top / keyed) / 1000.0), null, null));
    }
    return Optional.of(
        new KeySpec(count, exponent(counts.subList(0, (int) ranks)), null, null, null));
  }

  /**
   * Returns the slope of log count against log rank, by least squares with the counts as weights.
   */
  private static double exponent(List<Long> counts) {
    double weights = 0;
    double x = 0;
    double y = 0;
    double xx = 0;
    double xy = 0;
    for (int rank = 1; rank <= counts.size(); rank++) {
      double count = counts.get(rank - 1);
      weights += count;
      x += count * Math.log(rank);
      y += count * Math.log(count);
      xx += count * Math.log(rank) * Math.log(rank);
      xy += count * Math.log(rank) * Math.log(count);
    }
    double slope = (weights * xy - x * y) / (weights * xx - x * x);
    return Math.max(1, Math.min(1000, Math.round(-100 * slope))) / 100.0;
  }
}
