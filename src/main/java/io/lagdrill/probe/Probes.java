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
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads each source on a thread of its own, and answers from memory without ever waiting. */
public final class Probes implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Probes.class.getName());
  private static final Duration LEAST_PAUSE = Duration.ofMillis(50);
  private static final Duration CLOSE_PATIENCE = Duration.ofMillis(500);

  private final List<Watch> watches;
  private final DoubleSupplier clock;
  private final double started;
  private volatile boolean closed;

  private final class Watch {
    final Source source;
    final Map<String, Reading> newest = new ConcurrentHashMap<>();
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
        source
            .read(clock.getAsDouble())
            .forEach(
                (signal, reading) -> {
                  if (Double.isFinite(reading.value())) {
                    newest.put(signal, reading);
                  }
                });
        trouble = null;
      } catch (Exception e) {
        String now = source.name() + ": " + Failure.rootCause(e);
        if (!closed && !now.equals(trouble)) {
          LOG.warning(now);
        }
        trouble = now;
      }
    }

    @Nullable Reading fresh(String signal, double now) {
      Reading reading = newest.get(signal);
      return reading != null && now - reading.to() <= Seconds.of(source.maxAge()) ? reading : null;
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

  /** The worst fresh reading of each signal that some fleet of sources knows in full. */
  public Map<String, Reading> readings() {
    double now = clock.getAsDouble();
    Map<String, Reading> readings = new HashMap<>();
    for (String signal : signals()) {
      Map<String, Boolean> fleetIsWhole = new HashMap<>();
      for (Watch watch : watchesOf(signal)) {
        Reading reading = watch.fresh(signal, now);
        fleetIsWhole.merge(watch.source.fleet(), reading != null, Boolean::logicalAnd);
        if (reading != null) {
          readings.merge(signal, reading, (one, other) -> Worst.of(signal, one, other));
        }
      }
      if (!fleetIsWhole.containsValue(true)) {
        readings.remove(signal);
      }
    }
    return readings;
  }

  /** Signals that have a source but no reading, once their sources have had max_age to give one. */
  public Set<String> blind() {
    double running = clock.getAsDouble() - started;
    Set<String> blind = signals();
    blind.removeAll(readings().keySet());
    blind.removeIf(
        signal ->
            watchesOf(signal).stream()
                .allMatch(watch -> running <= Seconds.of(watch.source.maxAge())));
    return blind;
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
