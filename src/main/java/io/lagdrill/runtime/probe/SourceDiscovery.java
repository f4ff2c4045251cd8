package io.lagdrill.runtime.probe;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.MetricsSpec;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.ReadOnlyQueries;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.admin.Admin;

/**
 * Finds out which signals the servers and the drill's metric sources really give, by asking each
 * once, all at the same time. One that does not answer comes back with no signals and a {@link
 * SignalSource#problem}. No connection stays open until a source is read.
 */
public final class SourceDiscovery {
  private static final Duration PATIENCE = Duration.ofSeconds(6);

  private final Drill drill;
  private final Servers servers;
  private final RunNames names;
  private final Duration maxAge;

  private SourceDiscovery(Drill drill, Servers servers, RunNames names) {
    this.drill = drill;
    this.servers = servers;
    this.names = names;
    this.maxAge = drill.metrics().maxAge();
  }

  /**
   * Every source but the lag probe and the clients themselves.
   *
   * @param ownStatements how many statements the sinks have run so far, commits left out
   */
  public static List<SignalSource> of(
      Drill drill, Servers servers, RunNames names, LongSupplier ownStatements) {
    SourceDiscovery discovery = new SourceDiscovery(drill, servers, names);
    List<CompletableFuture<SignalSource>> others =
        new ArrayList<>(discovery.ofDatabase(ownStatements));
    drill.metrics().signals().forEach((signal, spec) -> others.add(discovery.own(signal, spec)));
    List<SignalSource> all = discovery.ofBrokers();
    all.addAll(joined(others));
    Path dir = servers.sandboxDir();
    if (dir != null) {
      Callable<OptionalDouble> free =
          () -> OptionalDouble.of((double) Files.getFileStore(dir).getUsableSpace());
      all.add(
          new SingleSignalSource(
              "the sandbox's volume",
              Gauge.SANDBOX_FREE.key(),
              discovery.maxAge,
              0,
              free,
              () -> {}));
    }
    return all;
  }

  /** How each signal of these sources is obtained, in a phrase. */
  public static Map<String, String> origins(List<SignalSource> sources) {
    Map<String, Set<String>> phrases = new TreeMap<>();
    for (SignalSource source : sources) {
      for (String signal : source.signals()) {
        phrases.computeIfAbsent(signal, unused -> new LinkedHashSet<>()).add(source.origin(signal));
      }
    }
    Map<String, String> origins = new TreeMap<>();
    phrases.forEach((signal, each) -> origins.put(signal, String.join("; ", each)));
    return origins;
  }

  private List<SignalSource> ofBrokers() {
    MetricsSpec metrics = drill.metrics();
    MetricsSpec.Jmx jmx = metrics.jmx();
    List<CompletableFuture<SignalSource>> overJmx = new ArrayList<>();
    if (jmx != null) {
      for (String broker : jmx.brokers()) {
        overJmx.add(
            attempt(
                JmxSource.nameOf(broker),
                () -> new JmxSource(broker, jmx, requireNonNullElse(jmx.maxAge(), maxAge))));
      }
    }
    LogDirSource ofCluster = new LogDirSource(servers.kafka(), names.topics().values(), maxAge);
    SignalSource logs =
        attempt(
                ofCluster.name(),
                () -> {
                  try (ofCluster) {
                    return ofCluster.discover();
                  }
                })
            .join();
    List<LogDir> logDirs =
        logs instanceof LogDirSource answered ? answered.directories() : List.of();

    List<CompletableFuture<SignalSource>> exporters = new ArrayList<>();
    for (String address : metrics.nodeExporters()) {
      try {
        HttpEndpoint endpoint = new HttpEndpoint(address, null);
        exporters.add(
            attempt(
                NodeExporterSource.nameOf(endpoint),
                () -> new NodeExporterSource(endpoint, logDirs, maxAge)));
      } catch (DrillException malformed) {
        exporters.add(CompletableFuture.completedFuture(unavailable("a node_exporter", malformed)));
      }
    }
    List<SignalSource> all =
        new ArrayList<>(List.of(new ReplicaHealthSource(servers.kafka(), maxAge), logs));
    MetricsSpec.Prometheus prometheus = metrics.prometheus();
    // With exporters and no selector, a Prometheus is there for the team's own queries alone.
    boolean throughPrometheus =
        prometheus != null && (prometheus.selector() != null || exporters.isEmpty());
    if (prometheus != null && throughPrometheus) {
      all.add(attempt("metrics.prometheus", () -> brokerHosts(prometheus, logDirs)).join());
    }
    Path dir = servers.sandboxDir();
    if (dir != null
        && drill.kafka().sandboxed()
        && exporters.isEmpty()
        && !throughPrometheus
        && Files.exists(SandboxHostSource.PROC)) {
      all.add(attempt("this machine", () -> new SandboxHostSource(dir, maxAge)).join());
    }
    all.addAll(wholeFleet(joined(exporters)));
    all.addAll(wholeFleet(joined(overJmx)));
    return all;
  }

  /**
   * Without a selector, more hosts than brokers means that some of the readings are not a broker's.
   */
  private SignalSource brokerHosts(MetricsSpec.Prometheus spec, List<LogDir> logDirs)
      throws InterruptedException {
    PrometheusHostSource hosts =
        new PrometheusHostSource(
            new PrometheusClient(spec), spec.selector(), logDirs, spec.maxAge());
    if (spec.selector() == null) {
      try (Admin admin = servers.kafka().admin()) {
        int brokers = KafkaAccess.await(admin.describeCluster().nodes(), "list the brokers").size();
        if (hosts.count() > brokers) {
          throw new DrillException(
              "it scrapes %d hosts, and the cluster has %s; let metrics.prometheus.selector pick the brokers'"
                  .formatted(hosts.count(), HumanFormat.many(brokers, "broker")));
        }
      }
    }
    return hosts;
  }

  /** With one broker unseen, the worst of the others is not the worst broker. */
  private static List<SignalSource> wholeFleet(List<SignalSource> fleet) {
    List<SignalSource> missing =
        fleet.stream().filter(source -> source.problem().isPresent()).toList();
    if (!missing.isEmpty()) {
      return missing;
    }
    for (SignalSource one : fleet) {
      fleet.forEach(other -> one.signals().retainAll(other.signals()));
    }
    return fleet;
  }

  private List<CompletableFuture<SignalSource>> ofDatabase(LongSupplier ownStatements) {
    PostgresAccess postgres = servers.postgres();
    if (postgres == null) {
      return List.of();
    }
    List<CompletableFuture<SignalSource>> sources = new ArrayList<>();
    Optional<SignalSource> statements;
    try (ReadOnlyQueries queries = new ReadOnlyQueries(postgres, PATIENCE)) {
      statements = PostgresStatementsSource.find(queries, maxAge);
    } catch (SQLException e) {
      return List.of(CompletableFuture.completedFuture(unavailable("Postgres's statistics", e)));
    }
    statements.ifPresent(found -> sources.add(CompletableFuture.completedFuture(found)));
    LongSupplier forEstimate = statements.isPresent() ? null : ownStatements;
    sources.add(
        attempt(
            "Postgres's statistics",
            () -> {
              try (ReadOnlyQueries queries = new ReadOnlyQueries(postgres, maxAge)) {
                return new PostgresActivitySource(queries, names.schema(), maxAge, forEstimate);
              }
            }));
    sources.add(
        attempt(
            "Postgres's sizes",
            () -> {
              try (ReadOnlyQueries queries =
                  new ReadOnlyQueries(postgres, maxAge, names.heartbeat())) {
                return new PostgresSizeSource(queries, names.schema(), maxAge);
              }
            }));
    return sources;
  }

  /** One that a guard rests on must give a value now. Any other may begin to during the drill. */
  private CompletableFuture<SignalSource> own(String signal, MetricsSpec.CustomSignal spec) {
    boolean guarded =
        drill.guards().stream().anyMatch(guard -> guard.when().signal().equals(signal));
    return attempt(
        "metrics.signals." + signal,
        () -> {
          try (SignalSource source =
              CustomSignalSources.of(signal, spec, drill.metrics(), servers.postgres())) {
            if (guarded && source.read(0).isEmpty()) {
              throw new DrillException("the query gives no value; if none means 0, make it say so");
            }
            return source;
          }
        },
        guarded ? requireNonNullElse(spec.maxAge(), maxAge) : PATIENCE);
  }

  private static CompletableFuture<SignalSource> attempt(
      String name, Callable<SignalSource> opener) {
    return attempt(name, opener, PATIENCE);
  }

  private static CompletableFuture<SignalSource> attempt(
      String name, Callable<SignalSource> opener, Duration patience) {
    CompletableFuture<SignalSource> source = new CompletableFuture<>();
    Thread thread =
        new Thread(
            () -> {
              try {
                source.complete(opener.call());
              } catch (Exception e) {
                source.complete(unavailable(name, e));
              }
            },
            "lagdrill-discover");
    thread.setDaemon(true);
    thread.start();
    Duration wait = Collections.max(List.of(patience, PATIENCE));
    return source.completeOnTimeout(
        new UnavailableSource(name, "no answer within " + HumanFormat.duration(wait)),
        wait.toMillis(),
        MILLISECONDS);
  }

  private static SignalSource unavailable(String name, Exception error) {
    boolean explained = error instanceof UsageException || error instanceof DrillException;
    return new UnavailableSource(
        name, explained ? String.valueOf(error.getMessage()) : DrillException.rootCause(error));
  }

  private static List<SignalSource> joined(List<CompletableFuture<SignalSource>> attempts) {
    return attempts.stream().map(CompletableFuture::join).toList();
  }
}
