package io.lagdrill.runtime.canary;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Canary;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.Servers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;

/**
 * Opens the client of each canary, and makes its first requests so that no later one has to
 * connect.
 */
public final class CanaryClients {
  /**
   * A first request also has to connect and log in, which the canary's own timeout does not allow
   * for.
   */
  private static final Duration CONNECT_ALLOWANCE = Duration.ofSeconds(10);

  private CanaryClients() {}

  /** Refuses a drill if one of its canaries cannot make a request while nothing else runs. */
  public static void check(Drill drill, RunNames names, Servers servers) {
    for (String name : drill.canaries().keySet()) {
      try (CanaryClient client = create(drill, name, names, servers)) {
        warmUp(client, drill.canary(name))
            .ifPresent(error -> {
              throw new DrillException(error);
            });
      } catch (DrillException | KafkaException e) {
        throw new UsageException(
            "the canary %s fails before any load: %s".formatted(name, DrillException.rootCause(e)),
            e);
      }
    }
  }

  /** A failed first request does not matter here, because later ones count as over the limit. */
  static CanaryClient open(Drill drill, String name, RunNames names, Servers servers) {
    try {
      CanaryClient client = create(drill, name, names, servers);
      warmUp(client, drill.canary(name));
      return client;
    } catch (KafkaException e) {
      throw new DrillException("cannot start the canary " + name, e);
    }
  }

  private static CanaryClient create(Drill drill, String name, RunNames names, Servers servers) {
    Canary canary = drill.canary(name);
    if (canary.kafka() != null) {
      return new KafkaCanaryClient(name, canary, servers.kafka(), names.canaryTopic(drill, name));
    }
    return canary.sql() != null
        ? BlockingCanaryClient.ofSql(drill, name, requireNonNull(servers.postgres()), names)
        : BlockingCanaryClient.ofHttp(name, canary);
  }

  /** Returns the error of a request that failed, if any did. */
  private static Optional<String> warmUp(CanaryClient client, Canary canary) {
    List<CanaryRequest> requests =
        Stream.generate(() -> new CanaryRequest(0, () -> 0)).limit(client.connections()).toList();
    requests.forEach(client::send);
    Duration timeout = canary.timeout().plus(CONNECT_ALLOWANCE);
    CompletableFuture.allOf(
            requests.stream().map(request -> request.outcome).toArray(CompletableFuture<?>[]::new))
        .thenApply(all -> true)
        .completeOnTimeout(false, timeout.toMillis(), MILLISECONDS)
        .join();
    requests.forEach(request -> request.timeOut(timeout));
    return requests.stream()
        .flatMap(request -> Stream.ofNullable(request.outcome.join().error()))
        .findFirst();
  }
}
