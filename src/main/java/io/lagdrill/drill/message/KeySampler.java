package io.lagdrill.drill.message;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.KeySpec;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Draws the rank of a key, where 0 is the most frequent. A table holds Zipf's weights for the first
 * ranks. Later ranks come from inverting the weights' integral, so a billion keys take no more
 * memory.
 */
final class KeySampler {
  private static final int TABLE_SIZE = 4096;

  private final KeySpec keys;
  private final double exponent;
  private final double[] cumulative;
  private final double total;

  KeySampler(KeySpec keys) {
    this.keys = keys;
    exponent = requireNonNullElse(keys.zipf(), 0.0);
    cumulative = new double[exponent == 0 ? 0 : (int) Math.min(TABLE_SIZE, keys.distinct())];
    double sum = 0;
    for (int rank = 0; rank < cumulative.length; rank++) {
      sum += Math.pow(rank + 1, -exponent);
      cumulative[rank] = sum;
    }
    total = sum + (integral(keys.distinct() + 0.5) - integral(cumulative.length + 0.5));
  }

  long rank(SplittableRandom random) {
    long count = keys.distinct();
    if (keys.hot() != null) {
      return count == 1 || random.nextDouble() < keys.hot().value() ? 0 : random.nextLong(1, count);
    }
    if (exponent == 0) {
      return random.nextLong(count);
    }
    double at = random.nextDouble() * total;
    double beyond = at - cumulative[cumulative.length - 1];
    if (beyond <= 0) {
      int found = Arrays.binarySearch(cumulative, at);
      return found < 0 ? -found - 1 : found;
    }
    double area = integral(cumulative.length + 0.5) + beyond;
    double continuousRank =
        exponent == 1 ? Math.exp(area) : Math.pow(area * (1 - exponent), 1 / (1 - exponent));
    return Math.min(count, Math.max(cumulative.length, Math.round(continuousRank))) - 1;
  }

  private double integral(double to) {
    return exponent == 1 ? Math.log(to) : Math.pow(to, 1 - exponent) / (1 - exponent);
  }
}
