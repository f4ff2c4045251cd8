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

/** The bytes that a run occupies on each server's disks. A size that cannot be read is empty. */
public record DiskUsage(OptionalDouble kafka, OptionalDouble postgres) {
  private static final Duration TIMEOUT = Duration.ofSeconds(4);

  public static DiskUsage read(Servers servers, RunNames names) {
    PostgresAccess postgres = servers.postgres();
    return new DiskUsage(
        readOnce(
            () -> new LogDirSource(servers.kafka(), names.topics().values(), TIMEOUT),
            Gauge.KAFKA_WRITTEN),
        postgres == null
            ? OptionalDouble.empty()
            : readOnce(
                () ->
                    new PostgresSizeSource(
                        new ReadOnlyQueries(postgres, TIMEOUT), names.schema(), TIMEOUT),
                Gauge.POSTGRES_WRITTEN));
  }

  private static OptionalDouble readOnce(Callable<SignalSource> opener, Gauge gauge) {
    try (SignalSource source = opener.call()) {
      return OptionalDouble.of(requireNonNull(source.read(0).get(gauge.key())).value());
    } catch (Exception unavailable) {
      return OptionalDouble.empty();
    }
  }
}
