package io.lagdrill.engine;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Divides a cap that several groups share, so that it holds even if all of them speed up at once.
 */
final class CapSplitter {
  /** A group that is idle keeps this part of an even share. */
  private static final double LEAST_SHARE = 0.1;

  private CapSplitter() {}

  /**
   * Each keeps what it uses. Half of the rest goes to all, and half to those that their cap held.
   *
   * @param used by each in the last tick, in the unit of the total
   */
  static Map<String, Double> of(double total, Map<String, Double> used, Predicate<String> held) {
    double sum = used.values().stream().mapToDouble(each -> each).sum();
    double kept = sum > total ? total / sum : 1;
    double rest = Math.max(0, total - sum);
    long waiting = used.keySet().stream().filter(held).count();
    double forAll = (waiting == 0 ? rest : rest / 2) / used.size();
    Map<String, Double> caps = new LinkedHashMap<>();
    used.forEach(
        (name, own) ->
            caps.put(
                name,
                Math.max(
                    own * kept + forAll + (held.test(name) ? rest / 2 / waiting : 0),
                    LEAST_SHARE * total / used.size())));
    return caps;
  }
}
