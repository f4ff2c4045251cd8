package io.lagdrill.probe;

import io.lagdrill.signal.Reading;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Stands for a source that did not answer, so that the plan can say why its signals are missing.
 */
record Unavailable(String name, String cause) implements Source {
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
