package io.lagdrill.probe;

import static java.util.Objects.requireNonNull;

import io.lagdrill.clients.PostgresAccess;
import io.lagdrill.clients.RunNames;
import io.lagdrill.clients.Servers;
import io.lagdrill.signal.Gauge;
import java.time.Duration;
import java.util.OptionalDouble;
import java.util.concurrent.Callable;

/** What a run has on its servers' disks now. A size that a server does not give is empty. */
public record DiskUse(OptionalDouble kafka, OptionalDouble postgres) {
  private static final Duration PATIENCE = Duration.ofSeconds(4);

  public static DiskUse read(Servers servers, RunNames names) {
    PostgresAccess postgres = servers.postgres();
    return new DiskUse(
        once(
            () -> new LogDirs(servers.kafka(), names.topics().values(), PATIENCE),
            Gauge.KAFKA_WRITTEN),
        postgres == null
            ? OptionalDouble.empty()
            : once(
                () -> new DatabaseSize(new Queries(postgres, PATIENCE), names.schema(), PATIENCE),
                Gauge.POSTGRES_WRITTEN));
  }

  private static OptionalDouble once(Callable<Source> opener, Gauge gauge) {
    try (Source source = opener.call()) {
      return OptionalDouble.of(requireNonNull(source.read(0).get(gauge.key())).value());
    } catch (Exception unanswered) {
      return OptionalDouble.empty();
    }
  }
}
