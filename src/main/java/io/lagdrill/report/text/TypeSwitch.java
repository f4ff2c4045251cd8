package io.lagdrill.report.text;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * Maps each implementation of a sealed interface to a result, as a pattern switch would on Java 21.
 * It cannot be built with a case missing, so a class that holds one in a constant fails to load.
 */
final class TypeSwitch<T, R> {
  private final Class<T> sealed;
  private final Map<Class<?>, Function<T, R>> cases = new HashMap<>();

  TypeSwitch(Class<T> sealed) {
    this.sealed = sealed;
  }

  <S extends T> TypeSwitch<T, R> on(Class<S> type, Function<S, R> result) {
    cases.put(type, value -> result.apply(type.cast(value)));
    return this;
  }

  Function<T, R> build() {
    for (Class<?> type : sealed.getPermittedSubclasses()) {
      if (!cases.containsKey(type)) {
        throw new IllegalStateException("there is no case for " + type.getName());
      }
    }
    return value -> requireNonNull(cases.get(value.getClass())).apply(value);
  }
}
