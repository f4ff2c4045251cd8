package io.lagdrill.runtime.sampler;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.Drill;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.LatencyHistogram;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.Tally;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.BiConsumer;
import java.util.stream.DoubleStream;

/** Computes the producers' and consumers' signals from the tallies at both ends of a tick. */
record ClientSignals(Drill drill, Tally before, Tally now, double from, double to) {

  void addTo(Map<String, Reading> readings) {
    BiConsumer<String, OptionalDouble> put =
        (key, value) -> value.ifPresent(known -> readings.put(key, new Reading(known, from, to)));
    LoadTally previous = before.load();
    LoadTally load = now.load();
    put.accept(
        Signal.LOAD_RATE.key(),
        perSecond(load.acknowledged().messages() - previous.acknowledged().messages()));
    put.accept(
        Signal.LOAD_BYTES.key(),
        perSecond(load.acknowledged().bytes() - previous.acknowledged().bytes()));
    put.accept(Signal.LOAD_SHORTFALL.key(), perSecond(load.shortfall() - previous.shortfall()));
    put.accept(Signal.LOAD_LATENCY.key(), p99(load.latency(), previous.latency()));
    put.accept(
        Gauge.BATCH_BYTES.key(),
        load.batchBytes() > 0 ? OptionalDouble.of(load.batchBytes()) : OptionalDouble.empty());
    put.accept(Signal.CLIENT_CPU.key(), OptionalDouble.of(now.cpu()));
    put.accept(Signal.CLIENT_GC.key(), OptionalDouble.of(now.gc()));
    put.accept(
        Signal.CLIENT_THROTTLED.key(),
        DoubleStream.concat(
                DoubleStream.of(load.throttled()),
                drill.groups().keySet().stream()
                    .flatMapToDouble(
                        name -> busyFraction(name, GroupTally.Counter.THROTTLED_NANOS).stream()))
            .max());
    for (String name : drill.groups().keySet()) {
      if (!drill.group(name).isExternal()) {
        ofGroup(name).forEach((signal, value) -> put.accept(signal.key(name), value));
        put.accept(Gauge.WRITE_BUSY.key(name), busyFraction(name, GroupTally.Counter.WRITE_NANOS));
      }
    }
    put.accept(
        Gauge.WRITE_BUSY.key(),
        drill.groups().keySet().stream()
            .flatMapToDouble(name -> busyFraction(name, GroupTally.Counter.WRITE_NANOS).stream())
            .max());
  }

  private Map<Signal, OptionalDouble> ofGroup(String name) {
    GroupTally previous = before.group(name);
    GroupTally group = now.group(name);
    Map<Signal, OptionalDouble> values = new EnumMap<>(Signal.class);
    values.put(Signal.DRAIN_RATE, perSecond(increase(name, GroupTally.Counter.DRAINED)));
    values.put(Signal.DRAIN_BYTES, perSecond(increase(name, GroupTally.Counter.BYTES)));
    values.put(Signal.DRAIN_LATENCY, p99(group.latency(), previous.latency()));
    values.put(
        Signal.DRAIN_BUSY,
        busyFraction(name, GroupTally.Counter.WORK_NANOS, GroupTally.Counter.WRITE_NANOS));
    if (drill.group(name).writesToDatabase()) {
      // A write that hangs never reaches the histogram, yet a guard needs to see it most of all.
      double longestOpenWrite = group.gauges().longestWrite();
      OptionalDouble completedP99 = p99(group.writeLatency(), previous.writeLatency());
      values.put(
          Signal.DB_LATENCY,
          longestOpenWrite > to - from
              ? OptionalDouble.of(Math.max(longestOpenWrite, completedP99.orElse(0)))
              : completedP99);
      values.put(Signal.DB_POOL_USED, OptionalDouble.of(group.gauges().poolUsed()));
      values.put(Signal.DB_POOL_WAIT, p99(group.poolWait(), previous.poolWait()));
    }
    return values;
  }

  /** Returns how much a group's counter grew during the tick. */
  long increase(String group, GroupTally.Counter counter) {
    return now.group(group).count(counter) - before.group(group).count(counter);
  }

  private OptionalDouble busyFraction(String group, GroupTally.Counter... counters) {
    int owners = now.group(group).gauges().owners();
    long nanos = Arrays.stream(counters).mapToLong(counter -> increase(group, counter)).sum();
    return owners == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(Math.min(1, nanos / 1e9 / (to - from) / owners));
  }

  private OptionalDouble perSecond(long count) {
    return OptionalDouble.of(count / (to - from));
  }

  private static OptionalDouble p99(LatencyHistogram total, LatencyHistogram earlier) {
    return total.since(earlier).percentile(99);
  }
}
