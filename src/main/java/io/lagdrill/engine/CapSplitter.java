package io.lagdrill.engine;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Divides a cap that several groups share, so that it holds even if all of them speed up at once.
 */
final class CapSplitter {
  /** An idle group keeps this fraction of an even share, so that it can start again. */
  private static final double MIN_SHARE = 0.1;

  private CapSplitter() {}

  /**
   * Returns each group's cap. A group keeps what it uses, scaled down if the sum is over the total.
   * Half of the unused part goes to the groups that were limited by their cap, if there are any,
   * and the rest is divided among all.
   *
   * @param used what each group used in the last tick, in the unit of the total
   */
  static Map<String, Double> of(
      double total, Map<String, Double> used, Predicate<String> limitedByCap) {
    double sum = used.values().stream().mapToDouble(each -> each).sum();
    double scale = sum > total ? total / sum : 1;
    double unused = Math.max(0, total - sum);
    long limitedCount = used.keySet().stream().filter(limitedByCap).count();
    double forAll = (limitedCount == 0 ? unused : unused / 2) / used.size();
    Map<String, Double> caps = new LinkedHashMap<>();
    used.forEach((name, own) ->
        caps.put(
            name,
            Math.max(
                own * scale + forAll + (limitedByCap.test(name) ? unused / 2 / limitedCount : 0),
                MIN_SHARE * total / used.size())));
    return caps;
  }
}
