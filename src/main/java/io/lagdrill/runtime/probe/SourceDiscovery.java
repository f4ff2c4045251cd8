package io.lagdrill.runtime.probe;

import io.lagdrill.core.signal.SessionState;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.Servers;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

/**
 * Finds out which signals the servers and the drill's metric sources really give, by trying all
 * sources at the same time. One that does not answer comes back with no signals and a {@link
 * SignalSource#problem}. No connection stays open until a source is read.
 *
 * <p>To add a source, write a {@link SignalSource} with a static {@code discover} method, and list
 * that method here.
 */
public final class SourceDiscovery {
  /** The plan and the report list sources in this order. */
  private static final List<SourceFinder> FINDERS =
      List.of(
          ReplicaHealthSource::discover,
          LogDirSource::discover,
          PrometheusHostSource::discover,
          SandboxHostSource::discover,
          NodeExporterSource::discover,
          JmxSource::discover,
          PostgresStatementsSource::discover,
          PostgresActivitySource::discover,
          PostgresSizeSource::discover,
          CustomSignalSources::discover,
          SandboxVolumeSource::discover);

  private SourceDiscovery() {}

  /**
   * Returns every source other than the lag probe and lagdrill's own producers and consumers.
   *
   * @param sinkStatements how many statements the sinks have run so far, without their commits
   */
  public static List<SignalSource> discover(
      Drill drill, Servers servers, RunNames names, LongSupplier sinkStatements) {
    DiscoveryContext context = new DiscoveryContext(drill, servers, names, sinkStatements);
    List<CompletableFuture<List<SignalSource>>> running =
        FINDERS.stream().map(context::start).toList();
    List<SignalSource> sources = new ArrayList<>();
    running.forEach(finder -> sources.addAll(DiscoveryContext.await(finder)));
    return sources;
  }

  /** Returns, for each signal of these sources, a phrase that says how it is obtained. */
  public static Map<String, String> origins(List<SignalSource> sources) {
    Map<String, Set<String>> phrases = new TreeMap<>();
    for (SignalSource source : sources) {
      for (String signal : source.signals()) {
        if (!SessionState.isKey(signal)) {
          phrases.computeIfAbsent(signal, _ -> new LinkedHashSet<>()).add(source.origin(signal));
        }
      }
    }
    Map<String, String> origins = new TreeMap<>();
    phrases.forEach((signal, each) -> origins.put(signal, String.join("; ", each)));
    return origins;
  }
}
