package io.lagdrill.runtime.probe;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.MetricsSpec;
import io.lagdrill.infra.http.HttpEndpoint;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.ReadOnlyQueries;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Creates the sources of the user's own signals in {@code metrics.signals}: PromQL, SQL or HTTP.
 */
final class CustomSignalSources {
  private static final Pattern RANGE =
      Pattern.compile("\\[\\s*((?:\\d{1,9}(?:ms|[smhd]))+)\\s*[\\]:]");

  /** The default `max_age` of 90s allows for this many scrapes at the usual interval of 15s. */
  private static final int SCRAPES_IN_MAX_AGE = 6;

  private static final double MAX_DELAY_SECONDS = 600;

  private CustomSignalSources() {}

  static List<SignalSource> discover(DiscoveryContext context) {
    List<CompletableFuture<SignalSource>> attempts = new ArrayList<>();
    context
        .metrics()
        .signals()
        .forEach((signal, spec) -> attempts.add(attempt(context, signal, spec)));
    return attempts.stream().map(CompletableFuture::join).toList();
  }

  /** A signal that a guard uses must have a value now. Any other may get one during the drill. */
  private static CompletableFuture<SignalSource> attempt(
      DiscoveryContext context, String signal, MetricsSpec.CustomSignal spec) {
    boolean guarded =
        context.drill().guards().stream().anyMatch(guard -> guard.when().signal().equals(signal));
    return context.attempt(
        "metrics.signals." + signal,
        () -> {
          try (SignalSource source =
              create(signal, spec, context.metrics(), context.servers().postgres())) {
            if (guarded && source.read(0).isEmpty()) {
              throw new DrillException(
                  "the query gives no value; if that means 0, make the query return 0");
            }
            return source;
          }
        },
        guarded ? requireNonNullElse(spec.maxAge(), context.maxAge()) : DiscoveryContext.TIMEOUT);
  }

  /** Returns the seconds that a query needs to show a change: its longest range plus one scrape. */
  static double delay(String promql, Duration maxAge) {
    double range =
        RANGE
            .matcher(promql)
            .results()
            .mapToDouble(found -> Seconds.of(Seconds.parse(found.group(1))))
            .max()
            .orElse(0);
    return Math.min(MAX_DELAY_SECONDS, range + Seconds.of(maxAge) / SCRAPES_IN_MAX_AGE);
  }

  private static SignalSource create(
      String signal,
      MetricsSpec.CustomSignal spec,
      MetricsSpec metrics,
      @Nullable PostgresAccess postgres) {
    String promql = spec.promql();
    if (promql != null) {
      MetricsSpec.Prometheus server = metrics.prometheus();
      if (server == null) {
        throw new DrillException("PromQL needs metrics.prometheus");
      }
      PrometheusClient prometheus = new PrometheusClient(server);
      Duration maxAge = requireNonNullElse(spec.maxAge(), server.maxAge());
      return new SingleSignalSource(
          "a query to " + prometheus.name(),
          signal,
          maxAge,
          delay(promql, maxAge),
          () ->
              prometheus.query(promql).stream()
                  .mapToDouble(PrometheusClient.Sample::value)
                  .filter(value -> !Double.isNaN(value))
                  .map(value -> value * spec.factor())
                  .max(),
          () -> {});
    }
    Duration maxAge = requireNonNullElse(spec.maxAge(), metrics.maxAge());
    String sql = spec.sql();
    if (sql != null) {
      if (postgres == null) {
        throw new DrillException("SQL needs a database, and no group writes to one");
      }
      ReadOnlyQueries queries = new ReadOnlyQueries(postgres, maxAge);
      return new SingleSignalSource(
          "a query to Postgres",
          signal,
          maxAge,
          0,
          () -> queries.number(sql).stream().map(value -> value * spec.factor()).findFirst(),
          queries::close);
    }
    HttpEndpoint endpoint = new HttpEndpoint(requireNonNull(spec.http()).reveal(), null);
    return new SingleSignalSource(
        "the response time of " + endpoint.hostAndPort(),
        signal,
        maxAge,
        0,
        () -> responseTime(endpoint, maxAge),
        () -> {});
  }

  /** An HTTP error gives no reading, because a service that fails fast would look healthy. */
  private static OptionalDouble responseTime(HttpEndpoint endpoint, Duration timeout)
      throws InterruptedException {
    long startNanos = System.nanoTime();
    HttpResponse<Void> response =
        endpoint.get(endpoint.path(), "", timeout, HttpResponse.BodyHandlers.discarding());
    if (response.statusCode() >= 400) {
      throw HttpEndpoint.statusError(response);
    }
    return OptionalDouble.of((System.nanoTime() - startNanos) / 1e9);
  }
}
