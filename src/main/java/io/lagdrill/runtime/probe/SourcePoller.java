package io.lagdrill.runtime.probe;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.unit.Seconds;
import java.time.Duration;
import java.util.Collections;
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

/** Polls each source on its own thread, and serves the latest readings without ever blocking. */
public final class SourcePoller implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(SourcePoller.class.getName());
  private static final Duration MIN_PAUSE = Duration.ofMillis(50);
  private static final Duration CLOSE_TIMEOUT = Duration.ofMillis(500);

  /** A source's readings expire when it is this much later than twice its usual interval. */
  private static final double EXPIRY_MARGIN_SECONDS = 0.5;

  private final List<PolledSource> polledSources;
  private final DoubleSupplier clock;
  private final Scheduler scheduler;
  private final double started;
  private volatile boolean closed;

  /** Decides when a source is read. Tests replace it to run each read on demand. */
  interface Scheduler {
    /** Blocks the source's thread until its next read, which is due after {@code delay}. */
    void awaitNextRead(SignalSource source, Duration delay) throws InterruptedException;
  }

  /** The result of a source's last read, and the time after which the next one is overdue. */
  private record ReadResult(Map<String, Reading> readings, double expiry) {
    static final ReadResult NONE = new ReadResult(Map.of(), 0);
  }

  private final class PolledSource {
    final SignalSource source;

    /** The time of each signal's latest reading. */
    final Map<String, Double> lastReadAt = new ConcurrentHashMap<>();

    volatile ReadResult lastResult = ReadResult.NONE;
    final Thread thread;
    volatile @Nullable String lastError;

    PolledSource(SignalSource source) {
      this.source = source;
      thread = new Thread(this::run, "lagdrill-probe " + source.name());
      thread.setDaemon(true);
    }

    private void run() {
      try (source) {
        Duration delay = Duration.ZERO;
        while (!closed) {
          scheduler.awaitNextRead(source, delay);
          long startNanos = System.nanoTime();
          readOnce();
          Duration remaining = source.interval().minusNanos(System.nanoTime() - startNanos);
          delay = Collections.max(List.of(MIN_PAUSE, remaining));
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
        readings.forEach((signal, reading) -> lastReadAt.put(signal, reading.to()));
        double done = clock.getAsDouble();
        double usualSeconds = Math.max(1, Math.max(done - begun, Seconds.of(source.interval())));
        lastResult = new ReadResult(readings, done + 2 * usualSeconds + EXPIRY_MARGIN_SECONDS);
        lastError = null;
      } catch (Exception e) {
        lastResult = ReadResult.NONE;
        String error = source.name() + ": " + DrillException.rootCause(e);
        if (!closed && !error.equals(lastError)) {
          LOG.warning(error);
        }
        lastError = error;
      }
    }

    @Nullable Reading current(String signal, double now) {
      ReadResult last = lastResult;
      return now <= last.expiry() && !isStale(signal, now) ? last.readings().get(signal) : null;
    }

    boolean isStale(String signal, double now) {
      return now - lastReadAt.getOrDefault(signal, started) > Seconds.of(source.maxAge());
    }
  }

  private SourcePoller(List<SignalSource> sources, DoubleSupplier clock, Scheduler scheduler) {
    this.scheduler = scheduler;
    this.clock = clock;
    this.started = clock.getAsDouble();
    this.polledSources =
        sources.stream()
            .filter(source -> !source.signals().isEmpty())
            .map(PolledSource::new)
            .toList();
  }

  /** Starts polling. The poller owns the sources from now on, and closes them. */
  public static SourcePoller start(List<SignalSource> sources, DoubleSupplier clock) {
    return start(sources, clock, (source, delay) -> NANOSECONDS.sleep(delay.toNanos()));
  }

  static SourcePoller start(List<SignalSource> sources, DoubleSupplier clock, Scheduler scheduler) {
    SourcePoller poller = new SourcePoller(sources, clock, scheduler);
    poller.polledSources.forEach(polled -> polled.thread.start());
    return poller;
  }

  /** Returns the signals and gauges that have a source. */
  public Set<String> signals() {
    Set<String> signals = new TreeSet<>();
    polledSources.forEach(polled -> signals.addAll(polled.source.signals()));
    return signals;
  }

  /**
   * Returns the worst current reading of each signal that all sources of some {@linkplain
   * SignalSource#kind kind} have. A source that has failed or is overdue has no reading: its last
   * one is not repeated.
   */
  public Map<String, Reading> readings() {
    double now = clock.getAsDouble();
    Map<String, Reading> readings = new HashMap<>();
    for (String signal : signals()) {
      if (allOfSomeKind(signal, polled -> polled.current(signal, now) != null)) {
        sourcesOf(signal).stream()
            .flatMap(polled -> Stream.ofNullable(polled.current(signal, now)))
            .reduce((one, other) -> WorstReading.of(signal, one, other))
            .ifPresent(worst -> readings.put(signal, worst));
      }
    }
    return readings;
  }

  /** Returns the signals that no kind of source has read on every broker within its max_age. */
  public Set<String> blindSignals() {
    double now = clock.getAsDouble();
    Set<String> blind = signals();
    blind.removeIf(signal -> allOfSomeKind(signal, polled -> !polled.isStale(signal, now)));
    return blind;
  }

  /** Returns whether, for some kind of source of a signal, every source meets the condition. */
  private boolean allOfSomeKind(String signal, Predicate<PolledSource> condition) {
    Map<String, Boolean> byKind = new HashMap<>();
    sourcesOf(signal)
        .forEach(polled ->
            byKind.merge(polled.source.kind(), condition.test(polled), Boolean::logicalAnd));
    return byKind.containsValue(true);
  }

  /** Returns why a signal is blind, if the last read of one of its sources failed. */
  public Optional<String> lastError(String signal) {
    return sourcesOf(signal).stream()
        .flatMap(polled -> Stream.ofNullable(polled.lastError))
        .findFirst();
  }

  /** Returns, for each signal, a phrase that says how it is obtained. */
  public Map<String, String> origins() {
    return SourceDiscovery.origins(polledSources.stream().map(polled -> polled.source).toList());
  }

  private List<PolledSource> sourcesOf(String signal) {
    return polledSources.stream()
        .filter(polled -> polled.source.signals().contains(signal))
        .toList();
  }

  /** Stops polling. It does not wait long for a source that is stuck, whose thread is a daemon. */
  @Override
  public void close() {
    closed = true;
    polledSources.forEach(polled -> polled.thread.interrupt());
    long deadline = System.nanoTime() + CLOSE_TIMEOUT.toNanos();
    try {
      for (PolledSource polled : polledSources) {
        NANOSECONDS.timedJoin(polled.thread, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
