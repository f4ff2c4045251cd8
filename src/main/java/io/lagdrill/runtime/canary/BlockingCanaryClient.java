package io.lagdrill.runtime.canary;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.DaemonThreads;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.Canary;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.http.HttpEndpoint;
import io.lagdrill.infra.postgres.CanaryConnection;
import io.lagdrill.infra.postgres.PostgresAccess;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;

/**
 * Runs a SQL or HTTP canary, with a thread for each connection. Requests queue while all are busy.
 */
final class BlockingCanaryClient implements CanaryClient {
  private static final Duration CLOSE_TIMEOUT = Duration.ofMillis(500);

  private final BlockingQueue<CanaryRequest> queue = new LinkedBlockingQueue<>();
  private final ExecutorService threads;
  private final int connections;

  /** One connection, which makes one request at a time. */
  private interface Caller extends AutoCloseable {
    void call() throws SQLException, InterruptedException;

    @Override
    default void close() {}
  }

  private BlockingCanaryClient(String name, int connections, Supplier<Caller> callers) {
    this.connections = connections;
    threads = Executors.newFixedThreadPool(connections, DaemonThreads.named("canary " + name));
    for (int i = 0; i < connections; i++) {
      Caller caller = callers.get();
      threads.execute(() -> serve(caller));
    }
  }

  static CanaryClient ofSql(Drill drill, String name, PostgresAccess postgres, RunNames names) {
    Canary canary = drill.canary(name);
    Supplier<String> statements = CanaryConnection.statements(drill, requireNonNull(canary.sql()));
    return new BlockingCanaryClient(
        name,
        canary.connections(),
        () ->
            new Caller() {
              private final CanaryConnection connection =
                  new CanaryConnection(postgres, names, canary.timeout());

              @Override
              public void call() throws SQLException {
                connection.execute(statements.get());
              }

              @Override
              public void close() {
                connection.close();
              }
            });
  }

  /** A redirect is a failure too, because one to a login page would look healthy. */
  static CanaryClient ofHttp(String name, Canary canary) {
    HttpEndpoint endpoint = HttpEndpoint.withOwnConnections(requireNonNull(canary.http()).reveal());
    return new BlockingCanaryClient(
        name,
        canary.connections(),
        () ->
            () -> {
              HttpResponse<Void> response =
                  endpoint.get(
                      endpoint.path(),
                      "",
                      canary.timeout(),
                      HttpResponse.BodyHandlers.discarding());
              if (response.statusCode() >= 300) {
                throw HttpEndpoint.statusError(response);
              }
            });
  }

  private void serve(Caller caller) {
    try (caller) {
      while (true) {
        CanaryRequest request = queue.take();
        try {
          // A request may have timed out in the queue.
          if (!request.ended()) {
            caller.call();
            request.succeed();
          }
        } catch (SQLException | RuntimeException e) {
          request.fail(DrillException.rootCause(e));
        }
      }
    } catch (InterruptedException closing) {
      // Only close() interrupts this thread.
    }
  }

  @Override
  public void send(CanaryRequest request) {
    queue.add(request);
  }

  @Override
  public int connections() {
    return connections;
  }

  @Override
  public void close() {
    queue.clear();
    threads.shutdownNow();
    DaemonThreads.shutDownAndAwait(threads, CLOSE_TIMEOUT);
  }
}
