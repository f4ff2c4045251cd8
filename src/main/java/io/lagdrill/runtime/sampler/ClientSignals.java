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

/** The signals that come from two tallies of the clients, a tick apart. */
record ClientSignals(Drill drill, Tally before, Tally now, double from, double to) {

  void addTo(Map<String, Reading> readings) {
    BiConsumer<String, OptionalDouble> put =
        (key, value) -> value.ifPresent(known -> readings.put(key, new Reading(known, from, to)));
    LoadTally was = before.load();
    LoadTally load = now.load();
    put.accept(
        Signal.LOAD_RATE.key(),
        perSecond(load.acknowledged().messages() - was.acknowledged().messages()));
    put.accept(
        Signal.LOAD_BYTES.key(),
        perSecond(load.acknowledged().bytes() - was.acknowledged().bytes()));
    put.accept(Signal.LOAD_SHORTFALL.key(), perSecond(load.shortfall() - was.shortfall()));
    put.accept(Signal.LOAD_LATENCY.key(), p99(load.latency(), was.latency()));
    put.accept(
        Gauge.BATCH_BYTES.key(),
        load.batchBytes() > 0 ? OptionalDouble.of(load.batchBytes()) : OptionalDouble.empty());
    put.accept(Signal.CLIENT_CPU.key(), OptionalDouble.of(now.cpu()));
    put.accept(Signal.CLIENT_GC.key(), OptionalDouble.of(now.gc()));
    for (String name : drill.groups().keySet()) {
      if (!drill.group(name).isExternal()) {
        ofGroup(name).forEach((signal, value) -> put.accept(signal.key(name), value));
        put.accept(Gauge.WRITE_BUSY.key(name), busy(name, GroupTally.Counter.WRITE_NANOS));
      }
    }
    put.accept(
        Gauge.WRITE_BUSY.key(),
        drill.groups().keySet().stream()
            .flatMapToDouble(name -> busy(name, GroupTally.Counter.WRITE_NANOS).stream())
            .max());
  }

  private Map<Signal, OptionalDouble> ofGroup(String name) {
    GroupTally was = before.group(name);
    GroupTally group = now.group(name);
    Map<Signal, OptionalDouble> values = new EnumMap<>(Signal.class);
    values.put(Signal.DRAIN_RATE, perSecond(more(name, GroupTally.Counter.DRAINED)));
    values.put(Signal.DRAIN_BYTES, perSecond(more(name, GroupTally.Counter.BYTES)));
    values.put(Signal.DRAIN_LATENCY, p99(group.latency(), was.latency()));
    values.put(
        Signal.DRAIN_BUSY,
        busy(name, GroupTally.Counter.WORK_NANOS, GroupTally.Counter.WRITE_NANOS));
    if (drill.group(name).writesToDatabase()) {
      // A write that hangs never reaches the histogram, and is what a guard most needs to see.
      double open = group.levels().longestWrite();
      OptionalDouble ended = p99(group.writeLatency(), was.writeLatency());
      values.put(
          Signal.DB_LATENCY,
          open > to - from ? OptionalDouble.of(Math.max(open, ended.orElse(0))) : ended);
      values.put(Signal.DB_POOL_USED, OptionalDouble.of(group.levels().poolUsed()));
      values.put(Signal.DB_POOL_WAIT, p99(group.poolWait(), was.poolWait()));
    }
    return values;
  }

  long more(String group, GroupTally.Counter counter) {
    return now.group(group).count(counter) - before.group(group).count(counter);
  }

  private OptionalDouble busy(String group, GroupTally.Counter... counters) {
    int owners = now.group(group).levels().owners();
    long nanos = Arrays.stream(counters).mapToLong(counter -> more(group, counter)).sum();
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
