package io.lagdrill.probe;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lagdrill.error.Failure;
import io.lagdrill.signal.Reading;
import io.lagdrill.unit.Seconds;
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
public final class Probes implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Probes.class.getName());
  private static final Duration LEAST_PAUSE = Duration.ofMillis(50);
  private static final Duration CLOSE_PATIENCE = Duration.ofMillis(500);

  /** Seconds that a source may be late, beyond twice its usual time, before its readings lapse. */
  private static final double LATENESS = 0.5;

  private final List<Watch> watches;
  private final DoubleSupplier clock;
  private final double started;
  private volatile boolean closed;

  /** What a source last said, and the time after which a newer answer is overdue. */
  private record Answer(Map<String, Reading> readings, double expiry) {
    static final Answer NONE = new Answer(Map.of(), 0);
  }

  private final class Watch {
    final Source source;

    /** When each signal was last known. */
    final Map<String, Double> knownAt = new ConcurrentHashMap<>();

    volatile Answer answer = Answer.NONE;
    final Thread thread;
    volatile @Nullable String trouble;

    Watch(Source source) {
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
        String now = source.name() + ": " + Failure.rootCause(e);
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

  private Probes(List<Source> sources, DoubleSupplier clock) {
    this.clock = clock;
    this.started = clock.getAsDouble();
    this.watches =
        sources.stream().filter(source -> !source.signals().isEmpty()).map(Watch::new).toList();
  }

  /** The probes own the sources from now on, and close them. */
  public static Probes start(List<Source> sources, DoubleSupplier clock) {
    Probes probes = new Probes(sources, clock);
    probes.watches.forEach(watch -> watch.thread.start());
    return probes;
  }

  /** The signals and gauges that have a source. */
  public Set<String> signals() {
    Set<String> signals = new TreeSet<>();
    watches.forEach(watch -> signals.addAll(watch.source.signals()));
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
      if (someFleet(signal, watch -> watch.current(signal, now) != null)) {
        watchesOf(signal).stream()
            .flatMap(watch -> Stream.ofNullable(watch.current(signal, now)))
            .reduce((one, other) -> Worst.of(signal, one, other))
            .ifPresent(worst -> readings.put(signal, worst));
      }
    }
    return readings;
  }

  /** Signals that no fleet of sources has known in full within its max_age. */
  public Set<String> blind() {
    double now = clock.getAsDouble();
    Set<String> blind = signals();
    blind.removeIf(signal -> someFleet(signal, watch -> !watch.silent(signal, now)));
    return blind;
  }

  /** Whether something holds for every source of one of a signal's fleets. */
  private boolean someFleet(String signal, Predicate<Watch> holds) {
    Map<String, Boolean> fleets = new HashMap<>();
    watchesOf(signal)
        .forEach(
            watch -> fleets.merge(watch.source.fleet(), holds.test(watch), Boolean::logicalAnd));
    return fleets.containsValue(true);
  }

  /** Why a signal is blind: the error of a source of it whose last read failed. */
  public Optional<String> trouble(String signal) {
    return watchesOf(signal).stream()
        .flatMap(watch -> Stream.ofNullable(watch.trouble))
        .findFirst();
  }

  /** How each signal is obtained, in a phrase. */
  public Map<String, String> origins() {
    return Sources.origins(watches.stream().map(watch -> watch.source).toList());
  }

  private List<Watch> watchesOf(String signal) {
    return watches.stream().filter(watch -> watch.source.signals().contains(signal)).toList();
  }

  /** A source that is stuck is left to its daemon thread. */
  @Override
  public void close() {
    closed = true;
    watches.forEach(watch -> watch.thread.interrupt());
    long deadline = System.nanoTime() + CLOSE_PATIENCE.toNanos();
    try {
      for (Watch watch : watches) {
        NANOSECONDS.timedJoin(watch.thread, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
