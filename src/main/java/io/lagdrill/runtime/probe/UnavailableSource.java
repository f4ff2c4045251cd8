package io.lagdrill.runtime.probe;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.signal.Reading;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A placeholder for a source that did not answer, so that the plan can say why its signals are
 * missing.
 */
record UnavailableSource(String name, String cause) implements SignalSource {
  static UnavailableSource of(String name, Exception error) {
    boolean wordedForUsers = error instanceof UsageException || error instanceof DrillException;
    return new UnavailableSource(
        name,
        wordedForUsers ? String.valueOf(error.getMessage()) : DrillException.rootCause(error));
  }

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
