package io.lagdrill.runtime.probe;

import io.lagdrill.core.signal.Reading;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Somewhere that signals come from. Each is read on its own thread, about once a second. */
public interface SignalSource extends AutoCloseable {
  /** What the report and an error call it; never holds a secret. */
  String name();

  /** The signals and gauges that it can give. */
  Set<String> signals();

  /** How old a reading may be before a guard on it is blind. */
  Duration maxAge();

  /**
   * Reads now. A signal with no reading is left out, never given as 0.
   *
   * @param elapsed the drill's clock, in seconds
   */
  Map<String, Reading> read(double elapsed) throws Exception;

  /** From the start of one read to the start of the next. */
  default Duration interval() {
    return Duration.ofSeconds(1);
  }

  /** Sources of one fleet see a broker each, so it takes all of them to know the worst broker. */
  default String fleet() {
    return name();
  }

  /** How one of its signals is obtained, in a phrase for the report. */
  default String origin(String signal) {
    return name();
  }

  /** Why a source that the drill names did not answer when it was first tried, in one line. */
  default Optional<String> problem() {
    return Optional.empty();
  }

  /** Lets go of its connections. A later read opens new ones. */
  @Override
  default void close() {}
}
