package io.lagdrill.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.infra.Servers;
import io.lagdrill.runtime.probe.SignalSource;
import io.lagdrill.runtime.probe.SourceDiscovery;
import io.lagdrill.runtime.probe.SourcePoller;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Discovers the signal sources of a small drill, and polls them in real time. */
public final class TestProbes implements AutoCloseable {
  private static final String SMALL_DRILL =
      """
      name: probed
      workload: {rate: 100/s, sizes: 1KB, topics: {orders: {partitions: 3}}}
      groups: {billing: {consumers: 1}}
      phases: [{backlog: {until: 1k}}, {recovery: {budget: 1m}}]
      """;

  public final Drill drill;
  public final RunNames names;
  public final List<SignalSource> sources;
  public final AtomicLong sinkStatements = new AtomicLong();

  private SourcePoller poller;

  /** {@code sections} are appended to the small drill's file. */
  public TestProbes(Servers servers, String sections) {
    drill = DrillLoader.parse(SMALL_DRILL + sections);
    String id = RunNames.newId();
    names = RunNames.of(drill, id, id);
    sources = SourceDiscovery.discover(drill, servers, names, sinkStatements::get);
  }

  public synchronized SourcePoller poller() {
    if (poller == null) {
      poller = SourcePoller.start(sources, TestProbes::now);
    }
    return poller;
  }

  public static double now() {
    return System.nanoTime() / 1e9;
  }

  public List<String> problems() {
    return sources.stream().flatMap(source -> source.problem().stream()).toList();
  }

  /** Waits for a reading between two values. */
  public void awaitBetween(String signal, double min, double max) {
    Eventually.holds(() -> {
      Map<String, Reading> readings = poller().readings();
      assertThat(readings).as("%s", poller().lastError(signal)).containsKey(signal);
      assertThat(readings.get(signal).value()).as(signal).isBetween(min, max);
    });
  }

  @Override
  public synchronized void close() {
    if (poller != null) {
      poller.close();
    }
  }
}
