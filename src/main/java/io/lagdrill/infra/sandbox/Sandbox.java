package io.lagdrill.infra.sandbox;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.SandboxSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Kafka and Postgres on this machine's loopback. Starting on a directory that holds a sandbox
 * brings its data back, on the same ports if they are free. Every method may be called from any
 * thread; those that start or stop a server return when it is ready or gone.
 */
public final class Sandbox implements AutoCloseable {
  public static final int MAX_BROKERS = 9;

  static final String HOST = "127.0.0.1";
  static final String ENV = "env";

  private static final Duration STOP_PATIENCE = Duration.ofSeconds(60);

  /** Both servers recover from a halt, so closing waits only for a shutdown that comes cheap. */
  private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(2);

  private final Path dir;
  private final SandboxDirectory sandboxDirectory;
  private final ChildProcess withdrawer;
  private volatile @Nullable SandboxBrokers brokers;
  private volatile @Nullable SandboxPostgres database;
  private boolean closed;

  private Sandbox(Path dir) {
    this.dir = dir;
    this.sandboxDirectory = SandboxDirectory.open(dir);
    String removeWhenTold = "trap 'rm -f \"$0\"; exit' TERM; while :; do sleep 3600 & wait; done";
    this.withdrawer =
        new ChildProcess(
            "watch on " + ENV,
            List.of("/bin/sh", "-c", removeWhenTold, dir.resolve(ENV).toAbsolutePath().toString()),
            sandboxDirectory.resolve(""),
            sandboxDirectory.resolve("env.log"),
            new ChildProcess.StopSignals("TERM", "TERM"));
  }

  public static Sandbox start(Path dir, SandboxSpec spec, boolean kafka, boolean postgres) {
    if (System.getProperty("os.name").startsWith("Windows")) {
      throw new UsageException(
          "the sandbox needs Linux or macOS; use WSL, or name servers under kafka and postgres");
    }
    if (spec.brokers() < 1 || spec.brokers() > MAX_BROKERS) {
      throw new UsageException(
          "a sandbox has 1 to " + MAX_BROKERS + " brokers, not " + spec.brokers());
    }
    Sandbox sandbox = new Sandbox(dir);
    try {
      sandbox.withdrawAddresses();
      if (kafka) {
        sandbox.brokers = new SandboxBrokers(sandbox.sandboxDirectory, spec.brokers());
        sandbox.kafka().all().forEach(ChildProcess::launch);
      }
      if (postgres) {
        sandbox.database = new SandboxPostgres(sandbox.sandboxDirectory, spec.postgres());
        sandbox.startPostgres();
      }
      if (kafka) {
        sandbox.kafka().awaitAll();
      }
      return sandbox;
    } catch (RuntimeException e) {
      sandbox.close();
      throw e;
    }
  }

  /**
   * Removes a sandbox that is not running. Files that others put in its directory stay, and of a
   * link to a sandbox only the link goes.
   */
  public static void delete(Path dir) {
    if (Files.isSymbolicLink(dir)) {
      dir.toFile().delete();
    } else {
      SandboxDirectory.delete(dir);
    }
  }

  /** How many brokers the sandbox in a directory was made with, if there is one. */
  public static Optional<Integer> brokersIn(Path dir) {
    try (SandboxDirectory sandboxDirectory = SandboxDirectory.open(dir)) {
      return sandboxDirectory.recall("brokers").map(Integer::valueOf);
    }
  }

  public String bootstrap() {
    return kafka().bootstrap();
  }

  /** With the user and the password. */
  public String postgresUrl() {
    return postgres().url();
  }

  /** How many brokers it has, running or not. */
  public int brokers() {
    SandboxBrokers cluster = brokers;
    return cluster == null ? 0 : cluster.all().size();
  }

  /** Writes both addresses as shell assignments to a file that lasts until {@link #close}. */
  public Path publishAddresses() {
    Path env = dir.resolve(ENV);
    sandboxDirectory.write(
        env, "KAFKA_BOOTSTRAP=" + bootstrap() + "\nPOSTGRES_URL=" + postgresUrl() + "\n");
    // A script that waits for this file must never find the one of a sandbox that was killed.
    withdrawer.launch();
    return env;
  }

  private void withdrawAddresses() {
    try {
      Files.deleteIfExists(dir.resolve(ENV));
    } catch (IOException e) {
      throw new DrillException("could not remove " + dir.resolve(ENV), e);
    }
  }

  /** A controlled shutdown, which hands its partitions over first. */
  public void stopBroker(int from1) {
    kafka().broker(from1).stop(STOP_PATIENCE);
  }

  public void killBroker(int from1) {
    kafka().broker(from1).kill();
  }

  public void startBroker(int from1) {
    kafka().start(from1);
  }

  /** A fast shutdown: open transactions are rolled back. */
  public void stopPostgres() {
    postgres().server().stop(STOP_PATIENCE);
  }

  public void killPostgres() {
    postgres().server().kill();
  }

  public void startPostgres() {
    postgres().start();
  }

  private SandboxBrokers kafka() {
    return requireNonNull(brokers, "this sandbox has no Kafka");
  }

  private SandboxPostgres postgres() {
    return requireNonNull(database, "this sandbox has no Postgres");
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    List<ChildProcess> servers = new ArrayList<>(List.of(withdrawer));
    if (brokers != null) {
      servers.addAll(kafka().all());
    }
    if (database != null) {
      servers.add(postgres().server());
    }
    servers.forEach(ChildProcess::retire);
    try {
      CompletableFuture.allOf(
              servers.stream()
                  .map(
                      server ->
                          CompletableFuture.runAsync(
                              () -> server.stop(CLOSE_PATIENCE),
                              task -> new Thread(task, "lagdrill-sandbox-stop").start()))
                  .toArray(CompletableFuture[]::new))
          .join();
      withdrawAddresses();
    } finally {
      sandboxDirectory.close();
    }
  }
}
