package io.lagdrill.runtime.probe;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lagdrill.core.DaemonThreads;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.MetricsSpec;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.Servers;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * What each kind of signal source is given to discover itself: the drill, its servers, and helpers
 * that try a source with a timeout. Every method may be called from any thread.
 */
final class DiscoveryContext {
  /** How long a source has for its first answer. */
  static final Duration TIMEOUT = Duration.ofSeconds(6);

  private final Drill drill;
  private final Servers servers;
  private final RunNames names;
  private final LongSupplier sinkStatements;
  private final Map<Class<?>, CompletableFuture<List<SignalSource>>> sharedResults =
      new ConcurrentHashMap<>();

  DiscoveryContext(Drill drill, Servers servers, RunNames names, LongSupplier sinkStatements) {
    this.drill = drill;
    this.servers = servers;
    this.names = names;
    this.sinkStatements = sinkStatements;
  }

  Drill drill() {
    return drill;
  }

  Servers servers() {
    return servers;
  }

  RunNames names() {
    return names;
  }

  /** Returns a count of the statements that the sinks have run so far, without their commits. */
  LongSupplier sinkStatements() {
    return sinkStatements;
  }

  MetricsSpec metrics() {
    return drill.metrics();
  }

  Duration maxAge() {
    return metrics().maxAge();
  }

  /** Waits for the brokers' log directories. The list is empty if the brokers do not give them. */
  List<LogDir> logDirs() {
    return LogDirSource.directories(LogDirSource.discover(this));
  }

  /** Runs a finder on its own thread. */
  CompletableFuture<List<SignalSource>> start(SourceFinder finder) {
    return CompletableFuture.supplyAsync(
        () -> finder.discover(this), DaemonThreads.oneForEachTask("lagdrill-discovery"));
  }

  /** Runs the finder of a source that others depend on, once, and gives all callers its result. */
  List<SignalSource> once(Class<? extends SignalSource> type, SourceFinder finder) {
    return await(sharedResults.computeIfAbsent(type, _ -> start(finder)));
  }

  /** Waits for a finder, and throws what it threw. */
  static List<SignalSource> await(CompletableFuture<List<SignalSource>> finder) {
    try {
      return finder.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException thrown ? thrown : e;
    }
  }

  /** Opens a source on its own thread. An error or a timeout gives an {@link UnavailableSource}. */
  CompletableFuture<SignalSource> attempt(String name, Callable<SignalSource> opener) {
    return attempt(name, opener, TIMEOUT);
  }

  /** Does the same with a longer timeout. One below {@link #TIMEOUT} is raised to it. */
  CompletableFuture<SignalSource> attempt(
      String name, Callable<SignalSource> opener, Duration timeout) {
    CompletableFuture<SignalSource> source = new CompletableFuture<>();
    DaemonThreads.start(
        "lagdrill-discovery",
        () -> {
          try {
            source.complete(opener.call());
          } catch (Exception e) {
            source.complete(UnavailableSource.of(name, e));
          }
        });
    Duration wait = Collections.max(List.of(timeout, TIMEOUT));
    return source.completeOnTimeout(
        new UnavailableSource(name, "no answer within " + HumanFormat.duration(wait)),
        wait.toMillis(),
        MILLISECONDS);
  }

  /**
   * Tries one source for each broker, all at once, and limits them to the signals that all have. If
   * any is unavailable, it returns only the unavailable ones, because the worst broker may be the
   * one that cannot be read.
   */
  static List<SignalSource> forEveryBroker(
      List<String> addresses, Function<String, CompletableFuture<SignalSource>> attempt) {
    List<CompletableFuture<SignalSource>> attempts = addresses.stream().map(attempt).toList();
    List<SignalSource> sources = attempts.stream().map(CompletableFuture::join).toList();
    List<SignalSource> unavailable =
        sources.stream().filter(source -> source.problem().isPresent()).toList();
    if (!unavailable.isEmpty()) {
      return unavailable;
    }
    for (SignalSource source : sources) {
      sources.forEach(other -> source.signals().retainAll(other.signals()));
    }
    return sources;
  }
}
