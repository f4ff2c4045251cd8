package io.lagdrill.runtime.probe;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.MetricsSpec;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.ReadOnlyQueries;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.OptionalDouble;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The sources of {@code metrics.signals}. */
final class CustomSignalSources {
  private static final Pattern RANGE =
      Pattern.compile("\\[\\s*((?:\\d{1,9}(?:ms|[smhd]))+)\\s*[\\]:]");

  /** The default `max_age` of 90s allows for this many scrapes at the usual interval of 15s. */
  private static final int SCRAPES_IN_MAX_AGE = 6;

  private static final double LONGEST_DELAY = 600;

  private CustomSignalSources() {}

  /** A query answers at once, but from the last scrape, and averaged over its longest range. */
  static double delay(String promql, Duration maxAge) {
    double range =
        RANGE
            .matcher(promql)
            .results()
            .mapToDouble(found -> Seconds.of(Seconds.parse(found.group(1))))
            .max()
            .orElse(0);
    return Math.min(LONGEST_DELAY, range + Seconds.of(maxAge) / SCRAPES_IN_MAX_AGE);
  }

  static SignalSource of(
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
              prometheus.now(promql).stream()
                  .mapToDouble(PrometheusClient.Sample::value)
                  .filter(value -> !Double.isNaN(value))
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
          "a query to Postgres", signal, maxAge, 0, () -> queries.number(sql), queries::close);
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

  /** An error gives no reading: a service that fails fast would look healthy by its speed. */
  private static OptionalDouble responseTime(HttpEndpoint endpoint, Duration timeout)
      throws InterruptedException {
    long begun = System.nanoTime();
    HttpResponse<Void> response =
        endpoint.get(endpoint.path(), "", timeout, HttpResponse.BodyHandlers.discarding());
    if (response.statusCode() >= 400) {
      throw HttpEndpoint.unwanted(response);
    }
    return OptionalDouble.of((System.nanoTime() - begun) / 1e9);
  }
}
