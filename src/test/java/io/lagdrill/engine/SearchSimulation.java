package io.lagdrill.engine;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.drill.Canary;
import io.lagdrill.drill.ConsumerActivity;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.file.DrillOverrides;
import io.lagdrill.drill.file.SearchDrills;
import io.lagdrill.engine.protocol.GroupOrder;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.search.SearchHold;
import io.lagdrill.engine.search.SearchResult;
import io.lagdrill.engine.search.SearchStep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;

/**
 * Runs a search against a stand-in whose canary is slow by a rule that the search is not told. It
 * shares no code with the model that forecasts use.
 */
final class SearchSimulation {
  /** Gives how many of a second's requests are over the limit, from the total drain rate. */
  interface Harm {
    int overLimit(double rate, Random random);
  }

  static final int REQUESTS = 50;

  static final String DRILL =
      """
      name: paper
      workload: {rate: 100/s, topics: {t: {share: 75%, partitions: 6}, u: {partitions: 6}}}
      groups: {g: {topics: t}, h: {topics: u}}
      canaries: {c: {kafka: {}, rate: 50/s, limit: 20ms}}
      phases:
        - backlog: {rate: 500k/s, until: 3M}
        - recovery: {rate: 100%, budget: 5m}
      """;

  /** The total drain rate in each second of the search. */
  final List<Double> rates = new ArrayList<>();

  final List<String> events = new ArrayList<>();
  final Map<String, Double> speeds = new HashMap<>();
  final Map<String, DoubleUnaryOperator> signals = new HashMap<>();
  EngineState state;

  private final Drill drill;
  private final Engine engine;
  private final Harm harm;
  private final Random random;
  private final Map<String, Double> lags = new HashMap<>();
  private long sent;
  double now;

  SearchSimulation(Path dir, Harm harm, long seed, String... sets) throws IOException {
    Path file = Files.writeString(dir.resolve("drill.yaml"), DRILL);
    drill =
        SearchDrills.of(
                DrillLoader.load(file, new DrillOverrides(List.of(sets), 1, false), Map.of()))
            .drill();
    engine = new Engine(drill, DiskProtection.NO_BUDGETS);
    this.harm = harm;
    random = new Random(seed * 7919);
  }

  static Harm above(double knee) {
    return (rate, random) -> rate > knee ? REQUESTS : 0;
  }

  SearchSimulation finish() {
    while (state == null || state.ending() == null) {
      tick();
    }
    return this;
  }

  SearchResult result() {
    return state.search().result();
  }

  SearchStep answer() {
    return state.search().confirmedStep().orElseThrow();
  }

  /** Ticks until the search holds the rate that it means to confirm. */
  void untilConfirming() {
    while (state == null
        || state.search() == null
        || !(state.search().activity() instanceof SearchHold hold
            && hold.trial().kind() == SearchStep.Kind.CONFIRM)) {
      tick();
    }
  }

  void tick(EngineCommand... commands) {
    if (state == null) {
      state = engine.start(sample(new Order(new LoadOrder(0, 0, Map.of()), Map.of()))).state();
    }
    now++;
    Engine.Decision decision = engine.step(state, sample(state.order()), List.of(commands));
    decision.events().forEach(event -> events.add(event.text()));
    state = decision.state();
  }

  private TickSample sample(Order order) {
    long load =
        (long)
            Math.min(order.load().highestRate(), (double) Math.max(0, order.load().quota() - sent));
    sent += load;
    Map<String, TickSample.GroupSample> groups = new LinkedHashMap<>();
    double total = 0;
    for (String name : drill.groups().keySet()) {
      double inflow = load * drill.shareOf(name, order.load().shares());
      double lag = lags.getOrDefault(name, 0.0) + inflow;
      GroupOrder own = order.groups().get(name);
      double possible =
          own == null || own.activity() != ConsumerActivity.RUNNING
              ? 0
              : Math.min(lag, speeds.getOrDefault(name, 1e9));
      double drained =
          possible == 0 ? 0 : Math.min(possible, own.cap() * (0.98 + 0.03 * random.nextDouble()));
      lags.put(name, lag - drained);
      total += drained;
      groups.put(
          name,
          new TickSample.GroupSample(
              Math.round(lag - drained),
              Math.round(drained),
              Math.round(inflow),
              true,
              false,
              drained < possible,
              now));
    }
    if (state != null && state.search() != null) {
      rates.add(total);
    }
    Map<String, Reading> readings = new HashMap<>();
    readings.put(Canary.requestsGauge("c"), Reading.at(REQUESTS, now));
    readings.put("load.rate", new Reading((double) load, now - 1, now));
    int slow = harm.overLimit(total, random);
    readings.put(Canary.overLimitGauge("c"), Reading.at(slow, now));
    readings.put(Canary.signal("c"), Reading.at(slow > 0 ? 0.1 : 0.002, now));
    double rate = total;
    signals.forEach((signal, response) ->
        readings.put(signal, new Reading(response.applyAsDouble(rate), now - 1, now)));
    return new TickSample(
        now,
        now == 0 ? 0 : 1,
        readings,
        Set.of(),
        Set.of(),
        new TickSample.LoadSample(load, 0, sent, sent),
        groups,
        false);
  }
}
