package io.lagdrill.drill.file;

import static java.util.stream.Collectors.toSet;

import io.lagdrill.drill.Metrics;
import io.lagdrill.drill.Workload;
import io.lagdrill.unit.Count;
import io.lagdrill.unit.Dimension;
import io.lagdrill.unit.Rate;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;

/** The values that are bound so far, by path: what a guard or an expectation may refer to. */
final class Declared implements Expressions.Scope {
  private final Map<String, Object> values = new HashMap<>();
  private final Problems problems;

  Declared(Problems problems) {
    this.problems = problems;
  }

  void put(String path, Object value) {
    values.put(path, value);
  }

  @Override
  public OptionalDouble capacity(String path) {
    Object capacity = values.get(path);
    if (capacity instanceof Count count) {
      return OptionalDouble.of((double) count.value());
    }
    if (capacity instanceof Rate rate && values.get("workload") instanceof Workload workload) {
      return OptionalDouble.of(workload.perSecond(rate, workload.shares()));
    }
    return problems.isBroken(path) ? OptionalDouble.of(1) : OptionalDouble.empty();
  }

  @Override
  public Map<String, Dimension> ownSignals() {
    Map<String, Dimension> signals = new LinkedHashMap<>();
    if (values.get("metrics") instanceof Metrics metrics) {
      metrics
          .signals()
          .forEach(
              (name, own) ->
                  signals.put(name, own.http() == null ? Dimension.NUMBER : Dimension.SECONDS));
    }
    return signals;
  }

  @Override
  public Set<String> groups() {
    return values.get("groups") instanceof Map<?, ?> groups
        ? groups.keySet().stream().map(String::valueOf).collect(toSet())
        : Set.of();
  }
}
