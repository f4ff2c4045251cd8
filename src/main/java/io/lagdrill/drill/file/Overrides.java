package io.lagdrill.drill.file;

import io.lagdrill.error.Refusal;
import java.util.List;

/**
 * What the command line changes in a drill.
 *
 * @param set each as {@code KEY=VALUE}; applied first, in order
 */
public record Overrides(List<String> set, double scale, boolean smoke) {
  public static final Overrides NONE = new Overrides(List.of(), 1, false);

  public Overrides {
    set = List.copyOf(set);
    if (!(scale >= 1e-9 && scale <= 1e6)) {
      throw new Refusal("--scale must be above 0 and at most 1000000, such as 0.01");
    }
  }

  @Override
  public String toString() {
    return "Overrides" + set.stream().map(Assignments::withoutValue).toList();
  }
}
