package io.lagdrill.runtime.probe;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.unit.Seconds;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads each source on a thread of its own, and answers from memory without ever waiting. */
public final class SourcePoller implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(SourcePoller.class.getName());
  private static final Duration LEAST_PAUSE = Duration.ofMillis(50);
  private static final Duration CLOSE_PATIENCE = Duration.ofMillis(500);

  /** Seconds that a source may be late, beyond twice its usual time, before its readings lapse. */
  private static final double LATENESS = 0.5;

  private final List<PolledSource> watches;
  private final DoubleSupplier clock;
  private final double started;
  private volatile boolean closed;

  /** What a source last said, and the time after which a newer answer is overdue. */
  private record Answer(Map<String, Reading> readings, double expiry) {
    static final Answer NONE = new Answer(Map.of(), 0);
  }

  private final class PolledSource {
    final SignalSource source;

    /** When each signal was last known. */
    final Map<String, Double> knownAt = new ConcurrentHashMap<>();

    volatile Answer answer = Answer.NONE;
    final Thread thread;
    volatile @Nullable String trouble;

    PolledSource(SignalSource source) {
      this.source = source;
      thread = new Thread(this::run, "lagdrill-probe " + source.name());
      thread.setDaemon(true);
    }

    private void run() {
      try (source) {
        while (!closed) {
          long begun = System.nanoTime();
          readOnce();
          long left = source.interval().toNanos() - (System.nanoTime() - begun);
          NANOSECONDS.sleep(Math.max(LEAST_PAUSE.toNanos(), left));
        }
      } catch (InterruptedException closing) {
        // Only close() interrupts this thread.
      }
    }

    private void readOnce() {
      try {
        double begun = clock.getAsDouble();
        Map<String, Reading> readings = new HashMap<>(source.read(begun));
        readings.values().removeIf(reading -> !Double.isFinite(reading.value()));
        readings.forEach((signal, reading) -> knownAt.put(signal, reading.to()));
        double done = clock.getAsDouble();
        double usual = Math.max(1, Math.max(done - begun, Seconds.of(source.interval())));
        answer = new Answer(readings, done + 2 * usual + LATENESS);
        trouble = null;
      } catch (Exception e) {
        answer = Answer.NONE;
        String now = source.name() + ": " + DrillException.rootCause(e);
        if (!closed && !now.equals(trouble)) {
          LOG.warning(now);
        }
        trouble = now;
      }
    }

    @Nullable Reading current(String signal, double now) {
      Answer last = answer;
      return now <= last.expiry() && !silent(signal, now) ? last.readings().get(signal) : null;
    }

    boolean silent(String signal, double now) {
      return now - knownAt.getOrDefault(signal, started) > Seconds.of(source.maxAge());
    }
  }

  private SourcePoller(List<SignalSource> sources, DoubleSupplier clock) {
    this.clock = clock;
    this.started = clock.getAsDouble();
    this.watches =
        sources.stream()
            .filter(source -> !source.signals().isEmpty())
            .map(PolledSource::new)
            .toList();
  }

  /** The probes own the sources from now on, and close them. */
  public static SourcePoller start(List<SignalSource> sources, DoubleSupplier clock) {
    SourcePoller poller = new SourcePoller(sources, clock);
    poller.watches.forEach(polled -> polled.thread.start());
    return poller;
  }

  /** The signals and gauges that have a source. */
  public Set<String> signals() {
    Set<String> signals = new TreeSet<>();
    watches.forEach(polled -> signals.addAll(polled.source.signals()));
    return signals;
  }

  /**
   * The worst current reading of each signal that some fleet of sources knows in full. A source
   * that has failed or is overdue has none: its last reading is not given again.
   */
  public Map<String, Reading> readings() {
    double now = clock.getAsDouble();
    Map<String, Reading> readings = new HashMap<>();
    for (String signal : signals()) {
      if (someFleet(signal, polled -> polled.current(signal, now) != null)) {
        watchesOf(signal).stream()
            .flatMap(polled -> Stream.ofNullable(polled.current(signal, now)))
            .reduce((one, other) -> WorstReading.of(signal, one, other))
            .ifPresent(worst -> readings.put(signal, worst));
      }
    }
    return readings;
  }

  /** Signals that no fleet of sources has known in full within its max_age. */
  public Set<String> blind() {
    double now = clock.getAsDouble();
    Set<String> blind = signals();
    blind.removeIf(signal -> someFleet(signal, polled -> !polled.silent(signal, now)));
    return blind;
  }

  /** Whether something holds for every source of one of a signal's fleets. */
  private boolean someFleet(String signal, Predicate<PolledSource> holds) {
    Map<String, Boolean> fleets = new HashMap<>();
    watchesOf(signal)
        .forEach(
            polled -> fleets.merge(polled.source.fleet(), holds.test(polled), Boolean::logicalAnd));
    return fleets.containsValue(true);
  }

  /** Why a signal is blind: the error of a source of it whose last read failed. */
  public Optional<String> trouble(String signal) {
    return watchesOf(signal).stream()
        .flatMap(polled -> Stream.ofNullable(polled.trouble))
        .findFirst();
  }

  /** How each signal is obtained, in a phrase. */
  public Map<String, String> origins() {
    return SourceDiscovery.origins(watches.stream().map(polled -> polled.source).toList());
  }

  private List<PolledSource> watchesOf(String signal) {
    return watches.stream().filter(polled -> polled.source.signals().contains(signal)).toList();
  }

  /** A source that is stuck is left to its daemon thread. */
  @Override
  public void close() {
    closed = true;
    watches.forEach(polled -> polled.thread.interrupt());
    long deadline = System.nanoTime() + CLOSE_PATIENCE.toNanos();
    try {
      for (PolledSource polled : watches) {
        NANOSECONDS.timedJoin(polled.thread, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
