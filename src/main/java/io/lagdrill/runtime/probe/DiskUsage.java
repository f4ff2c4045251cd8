package io.lagdrill.runtime.probe;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.ReadOnlyQueries;
import java.time.Duration;
import java.util.OptionalDouble;
import java.util.concurrent.Callable;

/** What a run has on its servers' disks now. A size that a server does not give is empty. */
public record DiskUsage(OptionalDouble kafka, OptionalDouble postgres) {
  private static final Duration PATIENCE = Duration.ofSeconds(4);

  public static DiskUsage read(Servers servers, RunNames names) {
    PostgresAccess postgres = servers.postgres();
    return new DiskUsage(
        once(
            () -> new LogDirSource(servers.kafka(), names.topics().values(), PATIENCE),
            Gauge.KAFKA_WRITTEN),
        postgres == null
            ? OptionalDouble.empty()
            : once(
                () ->
                    new PostgresSizeSource(
                        new ReadOnlyQueries(postgres, PATIENCE), names.schema(), PATIENCE),
                Gauge.POSTGRES_WRITTEN));
  }

  private static OptionalDouble once(Callable<SignalSource> opener, Gauge gauge) {
    try (SignalSource source = opener.call()) {
      return OptionalDouble.of(requireNonNull(source.read(0).get(gauge.key())).value());
    } catch (Exception unanswered) {
      return OptionalDouble.empty();
    }
  }
}
