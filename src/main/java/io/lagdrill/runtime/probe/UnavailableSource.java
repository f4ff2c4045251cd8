package io.lagdrill.runtime.probe;

import io.lagdrill.core.signal.Reading;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Stands for a source that did not answer, so that the plan can say why its signals are missing.
 */
record UnavailableSource(String name, String cause) implements SignalSource {
  @Override
  public Optional<String> problem() {
    return Optional.of(name + ": " + cause);
  }

  @Override
  public Set<String> signals() {
    return Set.of();
  }

  @Override
  public Duration maxAge() {
    return Duration.ZERO;
  }

  @Override
  public Map<String, Reading> read(double elapsed) {
    return Map.of();
  }
}
