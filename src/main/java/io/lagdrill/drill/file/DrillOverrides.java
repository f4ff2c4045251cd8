package io.lagdrill.drill.file;

import io.lagdrill.core.error.UsageException;
import java.util.List;

/**
 * The changes that the command line makes to a drill.
 *
 * @param set the {@code KEY=VALUE} options, which are applied first and in order
 */
public record DrillOverrides(List<String> set, double scale, boolean smoke) {
  public static final DrillOverrides NONE = new DrillOverrides(List.of(), 1, false);

  public DrillOverrides {
    set = List.copyOf(set);
    if (!(scale >= 1e-9 && scale <= 1e6)) {
      throw new UsageException("--scale must be above 0 and at most 1000000, such as 0.01");
    }
  }

  @Override
  public String toString() {
    return "DrillOverrides" + set.stream().map(SetOptions::withoutValue).toList();
  }
}
