package io.lagdrill.runtime.probe;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.SessionState;
import io.lagdrill.infra.postgres.WaitEvents;
import io.lagdrill.journal.LockWait;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Averages samples of the sinks' sessions over the last second, and counts the locks they wait for.
 */
final class SessionSampler {
  private static final Logger LOG = Logger.getLogger(SessionSampler.class.getName());
  private static final int SAMPLES_PER_READING = 4;

  private final WaitEvents waitEvents;
  private final Set<String> keys = new HashSet<>();
  private final Set<String> lockKeys = new HashSet<>();
  private final Deque<Map<String, Integer>> recent = new ArrayDeque<>();
  private final Map<LockWait, Long> locks = new ConcurrentHashMap<>();
  private double nextLockSample;

  SessionSampler(WaitEvents waitEvents, Set<String> groups) throws SQLException {
    this.waitEvents = waitEvents;
    for (String group : waitEvents.isAvailable() ? groups : Set.<String>of()) {
      Arrays.stream(SessionState.values()).forEach(state -> keys.add(state.key(group)));
      lockKeys.add(SessionState.LOCKS.key(group));
    }
  }

  Set<String> keys() {
    return keys;
  }

  /**
   * A failure here costs only these readings, because guards may need the others of the same
   * source.
   */
  void addTo(Map<String, Reading> readings, double elapsed) {
    try {
      if (!keys.isEmpty()) {
        sample(readings, elapsed);
      }
    } catch (SQLException e) {
      recent.clear();
      LOG.log(Level.INFO, "cannot sample the sinks' sessions", e);
    }
  }

  private void sample(Map<String, Reading> readings, double elapsed) throws SQLException {
    Map<String, Integer> sample = waitEvents.sample();
    recent.add(sample);
    if (recent.size() > SAMPLES_PER_READING) {
      recent.remove();
    }
    for (String key : keys) {
      double mean =
          recent.stream().mapToInt(each -> each.getOrDefault(key, 0)).average().orElseThrow();
      readings.put(key, Reading.at(mean, elapsed));
    }
    // Naming a lock takes the server's own locks for a moment, so it is done once a second at most.
    if (elapsed >= nextLockSample && !Collections.disjoint(sample.keySet(), lockKeys)) {
      nextLockSample = elapsed + 1;
      waitEvents.sampleLock().ifPresent(lock -> locks.merge(lock, 1L, Long::sum));
    }
  }

  /** Returns the locks that were seen. Any thread may call this. */
  List<LockWait> lockWaits() {
    return locks.entrySet().stream()
        .map(lock -> lock.getKey().withSamples(lock.getValue()))
        .toList();
  }
}
