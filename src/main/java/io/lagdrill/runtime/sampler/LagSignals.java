package io.lagdrill.runtime.sampler;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Drill;
import io.lagdrill.runtime.probe.LagReading;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Computes lag, lag growth and lag age from the offsets on the brokers. */
final class LagSignals {
  /** Offsets are committed in bursts, so growth is measured over a few seconds. */
  private static final double GROWTH_WINDOW_SECONDS = 3.5;

  /** An older reading belongs to an earlier tick, and is not reported again. */
  private static final double MAX_READING_AGE_SECONDS = 2;

  private static final List<Signal> SIGNALS =
      List.of(Signal.LAG, Signal.LAG_GROWTH, Signal.LAG_AGE);

  private final Drill drill;
  private final Map<String, Deque<Reading>> recent = new HashMap<>();
  private final Map<String, Double> lastReadAt = new HashMap<>();
  private final double started;

  LagSignals(Drill drill, double started) {
    this.drill = drill;
    this.started = started;
  }

  /** Returns the keys of the lag signals, both for the worst group and for each group. */
  List<String> signals() {
    return SIGNALS.stream()
        .flatMap(signal ->
            Stream.concat(
                Stream.of(signal.key()), drill.groups().keySet().stream().map(signal::key)))
        .toList();
  }

  /** Restarts the growth windows, so that a phase's growth does not include the previous phase. */
  void newPhase() {
    recent
        .values()
        .forEach(readings -> {
          while (readings.size() > 1) {
            readings.removeFirst();
          }
        });
  }

  /** Adds the signals of each group whose lag is known, and the worst group's if all are known. */
  void addTo(Map<String, Reading> readings, Set<String> stale, LagReading reading, double now) {
    Map<String, LagReading.Lag> lags = fresh(reading, now);
    for (String group : drill.groups().keySet()) {
      LagReading.Lag lag = lags.get(group);
      add(
          readings,
          stale,
          signal -> signal.key(group),
          lag == null ? List.of() : List.of(lag),
          reading.elapsed(),
          now);
    }
    add(
        readings,
        stale,
        Signal::key,
        lags.size() == drill.groups().size() ? lags.values() : List.of(),
        reading.elapsed(),
        now);
  }

  /** Returns the lags of a reading, or none if it is too old to act on. */
  static Map<String, LagReading.Lag> fresh(LagReading reading, double now) {
    return now - reading.elapsed() < GROWTH_WINDOW_SECONDS ? reading.lags() : Map.of();
  }

  private void add(
      Map<String, Reading> readings,
      Set<String> stale,
      Function<Signal, String> key,
      Collection<LagReading.Lag> lags,
      double at,
      double now) {
    String lagKey = key.apply(Signal.LAG);
    if (!lags.isEmpty()) {
      lastReadAt.put(lagKey, at);
    }
    if (lags.isEmpty() || now - at > MAX_READING_AGE_SECONDS) {
      if (now - lastReadAt.getOrDefault(lagKey, started) > Seconds.of(drill.metrics().maxAge())) {
        SIGNALS.stream().map(key).forEach(stale::add);
      }
      return;
    }
    Reading lag =
        Reading.at((double) lags.stream().mapToLong(LagReading.Lag::total).max().orElseThrow(), at);
    readings.put(lagKey, lag);
    readings.put(
        key.apply(Signal.LAG_AGE),
        Reading.at(lags.stream().mapToDouble(LagReading.Lag::age).max().orElseThrow(), at));
    Deque<Reading> window = recent.computeIfAbsent(lagKey, first -> new ArrayDeque<>());
    while (window.size() > 1 && at - window.getFirst().to() > GROWTH_WINDOW_SECONDS) {
      window.removeFirst();
    }
    Reading oldest = window.peekFirst();
    if (oldest != null && at - oldest.to() > 0.5) {
      readings.put(
          key.apply(Signal.LAG_GROWTH),
          new Reading((lag.value() - oldest.value()) / (at - oldest.to()), oldest.to(), at));
    }
    window.addLast(lag);
  }
}
