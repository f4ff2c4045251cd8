package io.lagdrill.engine;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.TickSample;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;

/**
 * Runs the engine against one group and one signal whose source reports late, seldom and noisily,
 * as real ones do. It shares no code with the model that forecasts use.
 */
final class NoisySourceSimulation {
  /** A source reports {@code every} so many seconds, over a window, with a relative error. */
  record Source(double every, double window, double noise) {}

  /** The drain's rate in each second, from the first of the recovery. */
  final List<Double> rates = new ArrayList<>();

  boolean broken;
  EngineState state;

  private final Engine engine;
  private final String signal;
  private final DoubleUnaryOperator response;
  private final Source source;
  private final Random random;
  private final double offset;
  private final double speed;
  private double lag;
  private Reading reading;

  /** {@code response} gives the signal's true value at a drain rate. */
  NoisySourceSimulation(
      Drill drill,
      double lag,
      double speed,
      DoubleUnaryOperator response,
      Source source,
      long seed) {
    engine = new Engine(drill, DiskProtection.NO_BUDGETS);
    signal = drill.guards().isEmpty() ? "none" : drill.guards().get(0).when().signal();
    this.lag = lag;
    this.speed = speed;
    this.response = response;
    this.source = source;
    random = new Random(seed * 7919);
    offset = random.nextDouble() * source.every();
    state = engine.start(sample(0, false)).state();
  }

  /** Runs a second, and gives the signal's true value in it. */
  double tick(EngineCommand... commands) {
    GroupOrder order = state.order().group("g");
    double possible =
        broken || order.activity() != ConsumerActivity.RUNNING ? 0 : Math.min(speed, lag);
    double rate = Math.min(possible, Math.floor(order.cap()));
    rates.add(rate);
    lag -= rate;
    state = engine.step(state, sample(rate, rate < possible), List.of(commands)).state();
    return response.applyAsDouble(rate);
  }

  int secondsOfSeveralReports() {
    return (int) Math.max(20, 6 * source.every());
  }

  /** Runs to the end, and gives the seconds that were lost against a drain at full speed. */
  double lostSeconds() {
    double lost = 0;
    while (state.ending() == null) {
      tick();
      lost += lag > 0 ? 1 - rates.getLast() / speed : 0;
    }
    return lost;
  }

  private TickSample sample(double rate, boolean paced) {
    double now = rates.size();
    double at = Math.floor((now + offset) / source.every()) * source.every() - offset;
    if (reading == null || reading.to() != at) {
      double sum = 0;
      for (int slice = 0; slice < 100; slice++) {
        double time = at - source.window() * (slice + 0.5) / 100;
        sum += response.applyAsDouble(time < 0 ? 0 : rates.get((int) time));
      }
      double error = 1 + source.noise() * (2 * random.nextDouble() - 1);
      reading = new Reading(sum / 100 * error, at - source.window(), at);
    }
    TickSample.GroupSample group =
        new TickSample.GroupSample((long) lag, (long) rate, 0, true, broken, paced, now);
    return new TickSample(
        now,
        now == 0 ? 0 : 1,
        Map.of(signal, reading),
        Set.of(),
        Set.of(),
        new TickSample.LoadSample(0, 0, 0, 0),
        Map.of("g", group),
        broken);
  }
}
