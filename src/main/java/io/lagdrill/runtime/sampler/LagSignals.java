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

/** The signals that come from the brokers' offsets, and what those say of an external group. */
final class LagSignals {
  /** Commits come in lumps, so growth is taken over a few seconds. */
  private static final double GROWTH_WINDOW = 3.5;

  /** An older reading belongs to an earlier tick, and is not shown again as this one's. */
  private static final double CURRENT = 2;

  private static final List<Signal> SIGNALS =
      List.of(Signal.LAG, Signal.LAG_GROWTH, Signal.LAG_AGE);

  private final Drill drill;
  private final Map<String, Deque<Reading>> recent = new HashMap<>();
  private final Map<String, Double> lastKnown = new HashMap<>();
  private final double started;

  LagSignals(Drill drill, double started) {
    this.drill = drill;
    this.started = started;
  }

  /** Their names, for the worst group and for each group. */
  List<String> signals() {
    return SIGNALS.stream()
        .flatMap(
            signal ->
                Stream.concat(
                    Stream.of(signal.key()), drill.groups().keySet().stream().map(signal::key)))
        .toList();
  }

  /** A new phase's growth owes nothing to the one before. */
  void newPhase() {
    recent
        .values()
        .forEach(
            readings -> {
              while (readings.size() > 1) {
                readings.removeFirst();
              }
            });
  }

  /** Adds a group's signals if its lag is known, and the worst group's if all are. */
  void addTo(Map<String, Reading> readings, Set<String> blind, LagReading reading, double now) {
    Map<String, LagReading.Lag> lags = fresh(reading, now);
    for (String group : drill.groups().keySet()) {
      LagReading.Lag lag = lags.get(group);
      add(
          readings,
          blind,
          signal -> signal.key(group),
          lag == null ? List.of() : List.of(lag),
          reading.elapsed(),
          now);
    }
    add(
        readings,
        blind,
        Signal::key,
        lags.size() == drill.groups().size() ? lags.values() : List.of(),
        reading.elapsed(),
        now);
  }

  /** The lags of a reading, unless it is too old to act on. */
  static Map<String, LagReading.Lag> fresh(LagReading reading, double now) {
    return now - reading.elapsed() < GROWTH_WINDOW ? reading.lags() : Map.of();
  }

  private void add(
      Map<String, Reading> readings,
      Set<String> blind,
      Function<Signal, String> key,
      Collection<LagReading.Lag> lags,
      double at,
      double now) {
    String lagKey = key.apply(Signal.LAG);
    if (!lags.isEmpty()) {
      lastKnown.put(lagKey, at);
    }
    if (lags.isEmpty() || now - at > CURRENT) {
      if (now - lastKnown.getOrDefault(lagKey, started) > Seconds.of(drill.metrics().maxAge())) {
        SIGNALS.stream().map(key).forEach(blind::add);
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
    while (window.size() > 1 && at - window.getFirst().to() > GROWTH_WINDOW) {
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
