package io.lagdrill.runtime.canary;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Records when lagdrill's own process did not run, as during a garbage collection. A thread that
 * does nothing but sleep briefly reports each time that it wakes, and a late wake-up is a pause.
 */
final class PauseLog {
  /** The reporting thread sleeps no longer than this. */
  static final double MAX_SLEEP_SECONDS = 0.002;

  private static final double MIN_PAUSE_SECONDS = 0.005;

  /** No request stays open for this long while the process runs. */
  private static final double RETENTION_SECONDS = 600;

  /** This maps the end of each pause to its start. */
  private final NavigableMap<Double, Double> pauses = new TreeMap<>();

  private double lastWake;

  PauseLog(double now) {
    lastWake = now;
  }

  /** Records a wake-up, and returns whether a pause came before it. */
  synchronized boolean wake(double now) {
    boolean paused = now - lastWake >= MIN_PAUSE_SECONDS;
    if (paused) {
      pauses.headMap(lastWake - RETENTION_SECONDS).clear();
      pauses.put(now, lastWake);
    }
    lastWake = now;
    return paused;
  }

  /** Returns the time up to which every pause is known. */
  synchronized double knownUntil() {
    return lastWake;
  }

  /** Returns the seconds between two times for which the process was paused. */
  synchronized double secondsBetween(double from, double to) {
    double seconds = 0;
    for (Map.Entry<Double, Double> pause : pauses.tailMap(from).entrySet()) {
      if (pause.getValue() >= to) {
        break;
      }
      seconds += Math.min(to, pause.getKey()) - Math.max(from, pause.getValue());
    }
    return seconds;
  }
}
