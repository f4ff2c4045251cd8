package io.lagdrill.drill.file;

import static java.util.stream.Collectors.toSet;

import io.lagdrill.core.unit.Count;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.Canary;
import io.lagdrill.drill.MetricsSpec;
import io.lagdrill.drill.Workload;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;

/** Holds the values that are bound so far, by path, for guards and expectations to refer to. */
final class SymbolTable implements ExpressionParser.Scope {
  private final Map<String, Object> values = new HashMap<>();
  private final ValidationErrors errors;

  SymbolTable(ValidationErrors errors) {
    this.errors = errors;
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
    return errors.isBroken(path) ? OptionalDouble.of(1) : OptionalDouble.empty();
  }

  @Override
  public Map<String, Dimension> customSignals() {
    Map<String, Dimension> signals = new LinkedHashMap<>();
    if (values.get("metrics") instanceof MetricsSpec metrics) {
      metrics.signals().forEach((name, signal) -> signals.put(name, signal.dimension()));
    }
    if (values.get("canaries") instanceof Map<?, ?> canaries) {
      canaries
          .keySet()
          .forEach(name -> signals.put(Canary.signal((String) name), Dimension.SECONDS));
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
