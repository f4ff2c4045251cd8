package io.lagdrill.probe;

import io.lagdrill.signal.Reading;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/** Somewhere that signals come from. Each is read on its own thread, about once a second. */
public interface Source extends AutoCloseable {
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

  @Override
  default void close() {}
}
