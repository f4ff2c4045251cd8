package io.lagdrill.runtime.probe;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Reading;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** Merges the readings that several brokers or sources give of one signal. */
final class WorstReading {
  private WorstReading() {}

  /** Returns the worse of two readings. The result is as old as the older of the two. */
  static Reading of(String signal, Reading one, Reading other) {
    return new Reading(
        signal.equals(Gauge.BROKER_FREE.key())
            ? Math.min(one.value(), other.value())
            : Math.max(one.value(), other.value()),
        Math.min(one.from(), other.from()),
        Math.min(one.to(), other.to()));
  }

  /** Returns the worst reading of each signal that all the parts have. */
  static Map<String, Reading> ofAll(Collection<Map<String, Reading>> parts) {
    Map<String, Reading> worst = new HashMap<>();
    parts.forEach(
        part -> part.forEach((key, reading) -> worst.merge(key, reading, (a, b) -> of(key, a, b))));
    parts.forEach(part -> worst.keySet().retainAll(part.keySet()));
    return worst;
  }
}
