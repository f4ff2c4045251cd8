package io.lagdrill.probe;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lagdrill.clients.KafkaAccess;
import io.lagdrill.clients.PostgresAccess;
import io.lagdrill.clients.RunNames;
import io.lagdrill.clients.Servers;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Metrics;
import io.lagdrill.error.Failure;
import io.lagdrill.error.Refusal;
import io.lagdrill.signal.Gauge;
import io.lagdrill.unit.Human;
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
 * Source#problem}. No connection stays open until a source is read.
 */
public final class Sources {
  private static final Duration PATIENCE = Duration.ofSeconds(6);

  private final Drill drill;
  private final Servers servers;
  private final RunNames names;
  private final Duration maxAge;

  private Sources(Drill drill, Servers servers, RunNames names) {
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
  public static List<Source> of(
      Drill drill, Servers servers, RunNames names, LongSupplier ownStatements) {
    Sources sources = new Sources(drill, servers, names);
    List<CompletableFuture<Source>> others = new ArrayList<>(sources.ofDatabase(ownStatements));
    drill.metrics().signals().forEach((signal, spec) -> others.add(sources.own(signal, spec)));
    List<Source> all = sources.ofBrokers();
    all.addAll(joined(others));
    Path dir = servers.sandboxDir();
    if (dir != null) {
      Callable<OptionalDouble> free =
          () -> OptionalDouble.of((double) Files.getFileStore(dir).getUsableSpace());
      all.add(
          new OneSignal(
              "the sandbox's volume", Gauge.SANDBOX_FREE.key(), sources.maxAge, 0, free, () -> {}));
    }
    return all;
  }

  /** How each signal of these sources is obtained, in a phrase. */
  public static Map<String, String> origins(List<Source> sources) {
    Map<String, Set<String>> phrases = new TreeMap<>();
    for (Source source : sources) {
      for (String signal : source.signals()) {
        phrases.computeIfAbsent(signal, unused -> new LinkedHashSet<>()).add(source.origin(signal));
      }
    }
    Map<String, String> origins = new TreeMap<>();
    phrases.forEach((signal, each) -> origins.put(signal, String.join("; ", each)));
    return origins;
  }

  private List<Source> ofBrokers() {
    Metrics metrics = drill.metrics();
    Metrics.Jmx jmx = metrics.jmx();
    List<CompletableFuture<Source>> overJmx = new ArrayList<>();
    if (jmx != null) {
      for (String broker : jmx.brokers()) {
        overJmx.add(
            attempt(
                JmxBroker.nameOf(broker),
                () -> new JmxBroker(broker, jmx, requireNonNullElse(jmx.maxAge(), maxAge))));
      }
    }
    LogDirs ofCluster = new LogDirs(servers.kafka(), names.topics().values(), maxAge);
    Source logs =
        attempt(
                ofCluster.name(),
                () -> {
                  try (ofCluster) {
                    return ofCluster.discover();
                  }
                })
            .join();
    List<LogDir> logDirs = logs instanceof LogDirs answered ? answered.directories() : List.of();

    List<CompletableFuture<Source>> exporters = new ArrayList<>();
    for (String address : metrics.nodeExporters()) {
      try {
        Endpoint endpoint = new Endpoint(address, null);
        exporters.add(
            attempt(
                NodeExporter.nameOf(endpoint), () -> new NodeExporter(endpoint, logDirs, maxAge)));
      } catch (Failure malformed) {
        exporters.add(CompletableFuture.completedFuture(unavailable("a node_exporter", malformed)));
      }
    }
    List<Source> all = new ArrayList<>(List.of(new Replicas(servers.kafka(), maxAge), logs));
    Metrics.Prometheus prometheus = metrics.prometheus();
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
        && Files.exists(SandboxHost.PROC)) {
      all.add(attempt("this machine", () -> new SandboxHost(dir, maxAge)).join());
    }
    all.addAll(wholeFleet(joined(exporters)));
    all.addAll(wholeFleet(joined(overJmx)));
    return all;
  }

  /**
   * Without a selector, more hosts than brokers means that some of the readings are not a broker's.
   */
  private Source brokerHosts(Metrics.Prometheus spec, List<LogDir> logDirs)
      throws InterruptedException {
    PrometheusHosts hosts =
        new PrometheusHosts(new Prometheus(spec), spec.selector(), logDirs, spec.maxAge());
    if (spec.selector() == null) {
      try (Admin admin = servers.kafka().admin()) {
        int brokers = KafkaAccess.await(admin.describeCluster().nodes(), "list the brokers").size();
        if (hosts.count() > brokers) {
          throw new Failure(
              "it scrapes %d hosts, and the cluster has %s; let metrics.prometheus.selector pick the brokers'"
                  .formatted(hosts.count(), Human.many(brokers, "broker")));
        }
      }
    }
    return hosts;
  }

  /** With one broker unseen, the worst of the others is not the worst broker. */
  private static List<Source> wholeFleet(List<Source> fleet) {
    List<Source> missing = fleet.stream().filter(source -> source.problem().isPresent()).toList();
    if (!missing.isEmpty()) {
      return missing;
    }
    for (Source one : fleet) {
      fleet.forEach(other -> one.signals().retainAll(other.signals()));
    }
    return fleet;
  }

  private List<CompletableFuture<Source>> ofDatabase(LongSupplier ownStatements) {
    PostgresAccess postgres = servers.postgres();
    if (postgres == null) {
      return List.of();
    }
    List<CompletableFuture<Source>> sources = new ArrayList<>();
    Optional<Source> statements;
    try (Queries queries = new Queries(postgres, PATIENCE)) {
      statements = DatabaseStatements.find(queries, maxAge);
    } catch (SQLException e) {
      return List.of(CompletableFuture.completedFuture(unavailable("Postgres's statistics", e)));
    }
    statements.ifPresent(found -> sources.add(CompletableFuture.completedFuture(found)));
    LongSupplier forEstimate = statements.isPresent() ? null : ownStatements;
    sources.add(
        attempt(
            "Postgres's statistics",
            () -> {
              try (Queries queries = new Queries(postgres, maxAge)) {
                return new DatabaseActivity(queries, names.schema(), maxAge, forEstimate);
              }
            }));
    sources.add(
        attempt(
            "Postgres's sizes",
            () -> {
              try (Queries queries = new Queries(postgres, maxAge, names.heartbeat())) {
                return new DatabaseSize(queries, names.schema(), maxAge);
              }
            }));
    return sources;
  }

  /** One that a guard rests on must give a value now. Any other may begin to during the drill. */
  private CompletableFuture<Source> own(String signal, Metrics.OwnSignal spec) {
    boolean guarded =
        drill.guards().stream().anyMatch(guard -> guard.when().signal().equals(signal));
    return attempt(
        "metrics.signals." + signal,
        () -> {
          try (Source source = OwnSignals.of(signal, spec, drill.metrics(), servers.postgres())) {
            if (guarded && source.read(0).isEmpty()) {
              throw new Failure("the query gives no value; if none means 0, make it say so");
            }
            return source;
          }
        },
        guarded ? requireNonNullElse(spec.maxAge(), maxAge) : PATIENCE);
  }

  private static CompletableFuture<Source> attempt(String name, Callable<Source> opener) {
    return attempt(name, opener, PATIENCE);
  }

  private static CompletableFuture<Source> attempt(
      String name, Callable<Source> opener, Duration patience) {
    CompletableFuture<Source> source = new CompletableFuture<>();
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
        new Unavailable(name, "no answer within " + Human.duration(wait)),
        wait.toMillis(),
        MILLISECONDS);
  }

  private static Source unavailable(String name, Exception error) {
    boolean explained = error instanceof Refusal || error instanceof Failure;
    return new Unavailable(
        name, explained ? String.valueOf(error.getMessage()) : Failure.rootCause(error));
  }

  private static List<Source> joined(List<CompletableFuture<Source>> attempts) {
    return attempts.stream().map(CompletableFuture::join).toList();
  }
}
