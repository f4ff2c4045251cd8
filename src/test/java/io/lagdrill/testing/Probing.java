package io.lagdrill.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.clients.RunNames;
import io.lagdrill.clients.Servers;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.DrillFile;
import io.lagdrill.probe.Probes;
import io.lagdrill.probe.Source;
import io.lagdrill.probe.Sources;
import io.lagdrill.signal.Reading;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** The probes of a small drill, on the wall clock. */
public final class Probing implements AutoCloseable {
  private static final String SMALLEST =
      """
      name: probed
      workload: {rate: 100/s, sizes: 1KB, topics: {orders: {partitions: 3}}}
      groups: {billing: {consumers: 1}}
      phases: [{backlog: {until: 1k}}, {recovery: {budget: 1m}}]
      """;

  public final Drill drill;
  public final RunNames names;
  public final List<Source> sources;
  public final AtomicLong ownStatements = new AtomicLong();

  private Probes probes;

  /** Takes the further sections of the drill file. */
  public Probing(Servers servers, String sections) {
    drill = DrillFile.parse(SMALLEST + sections);
    String id = RunNames.newId();
    names = RunNames.of(drill, id, id);
    sources = Sources.of(drill, servers, names, ownStatements::get);
  }

  public synchronized Probes probes() {
    if (probes == null) {
      probes = Probes.start(sources, Probing::now);
    }
    return probes;
  }

  public static double now() {
    return System.nanoTime() / 1e9;
  }

  public List<String> problems() {
    return sources.stream().flatMap(source -> source.problem().stream()).toList();
  }

  /** Waits for a reading between two values. */
  public void awaitBetween(String signal, double least, double most) {
    Eventually.holds(
        () -> {
          Map<String, Reading> readings = probes().readings();
          assertThat(readings).as("%s", probes().trouble(signal)).containsKey(signal);
          assertThat(readings.get(signal).value()).as(signal).isBetween(least, most);
        });
  }

  @Override
  public synchronized void close() {
    if (probes != null) {
      probes.close();
    }
  }
}
