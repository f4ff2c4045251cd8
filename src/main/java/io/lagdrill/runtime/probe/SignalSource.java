package io.lagdrill.runtime.probe;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.journal.LockWait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A place that signals are read from, such as JMX or Postgres's statistics. {@link SourceDiscovery}
 * finds the sources, and {@link SourcePoller} reads each on its own thread.
 */
public interface SignalSource extends AutoCloseable {
  /** Returns the name that reports and errors show. It never contains a secret. */
  String name();

  /** Returns the signals and gauges that this source can give. */
  Set<String> signals();

  /** Returns how old a reading may be before a guard on it is blind. */
  Duration maxAge();

  /**
   * Reads the signals now. A signal with no reading is left out, never given as 0.
   *
   * @param elapsed the drill's clock, in seconds
   */
  Map<String, Reading> read(double elapsed) throws Exception;

  /** Returns the time from the start of one read to the start of the next. */
  default Duration interval() {
    return Duration.ofSeconds(1);
  }

  /**
   * Returns a name shared by sources that read one broker each in the same way. The worst broker is
   * known only while all sources of one kind have a reading.
   */
  default String kind() {
    return name();
  }

  /** Returns a phrase for the report that says how one of the signals is obtained. */
  default String origin(String signal) {
    return name();
  }

  /** Returns, in one line, why the source did not answer during discovery, if it did not. */
  default Optional<String> problem() {
    return Optional.empty();
  }

  /** Returns the locks that the source has seen the sinks wait for. */
  default List<LockWait> lockWaits() {
    return List.of();
  }

  /** Closes the source's connections. A later read opens new ones. */
  @Override
  default void close() {}
}
