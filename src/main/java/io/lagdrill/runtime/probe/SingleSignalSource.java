package io.lagdrill.runtime.probe;

import io.lagdrill.core.signal.Reading;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.Callable;

/**
 * A source that gets one signal by calling a function.
 *
 * @param delay the seconds that the value needs to show a change in full
 * @param closer closes whatever {@code measure} holds open
 */
record SingleSignalSource(
    String name,
    String signal,
    Duration maxAge,
    double delay,
    Callable<OptionalDouble> measure,
    Runnable closer)
    implements SignalSource {

  @Override
  public Set<String> signals() {
    return Set.of(signal);
  }

  @Override
  public Map<String, Reading> read(double elapsed) throws Exception {
    long startNanos = System.nanoTime();
    OptionalDouble value = measure.call();
    double done = elapsed + (System.nanoTime() - startNanos) / 1e9;
    return value.isPresent()
        ? Map.of(signal, new Reading(value.getAsDouble(), elapsed - delay, done))
        : Map.of();
  }

  @Override
  public void close() {
    closer.run();
  }
}
