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
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Runs Kafka and Postgres on this machine's loopback interface. Starting on a directory that holds
 * a sandbox brings its data back, on the same ports if they are free. Every method may be called
 * from any thread; those that start or stop a server return once it is ready or has exited.
 */
public final class Sandbox implements AutoCloseable {
  public static final int MAX_BROKERS = 9;

  static final String HOST = "127.0.0.1";
  static final String ENV_FILE = "env";

  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(60);

  /** Both servers recover from a halt, so closing waits only briefly for a clean shutdown. */
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);

  private final Path dir;
  private final SandboxDirectory sandboxDirectory;

  /** Removes the env file when lagdrill exits, even if lagdrill is killed. */
  private final ChildProcess envFileRemover;

  private volatile @Nullable SandboxBrokers brokers;
  private volatile @Nullable SandboxPostgres database;
  private boolean closed;

  private Sandbox(Path dir) {
    this.dir = dir;
    this.sandboxDirectory = SandboxDirectory.open(dir);
    String removeOnSigterm = "trap 'rm -f \"$0\"; exit' TERM; while :; do sleep 3600 & wait; done";
    this.envFileRemover =
        new ChildProcess(
            "watch on " + ENV_FILE,
            List.of(
                "/bin/sh",
                "-c",
                removeOnSigterm,
                dir.resolve(ENV_FILE).toAbsolutePath().toString()),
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
      sandbox.deleteEnvFile();
      if (kafka) {
        sandbox.brokers = new SandboxBrokers(sandbox.sandboxDirectory, spec.brokers());
        sandbox.kafka().all().forEach(ChildProcess::launch);
      }
      if (postgres) {
        sandbox.database = new SandboxPostgres(sandbox.sandboxDirectory, spec);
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
   * Removes a sandbox that is not running. Other files in its directory stay. If the path is a
   * symbolic link, only the link is removed.
   */
  public static void delete(Path dir) {
    if (Files.isSymbolicLink(dir)) {
      dir.toFile().delete();
    } else {
      SandboxDirectory.delete(dir);
    }
  }

  /** Returns how many brokers the sandbox in a directory was created with, if there is one. */
  public static Optional<Integer> brokersIn(Path dir) {
    try (SandboxDirectory sandboxDirectory = SandboxDirectory.open(dir)) {
      return sandboxDirectory.get("brokers").map(Integer::valueOf);
    }
  }

  public String bootstrap() {
    return kafka().bootstrap();
  }

  /** Returns the URL of Postgres, including the user and the password. */
  public String postgresUrl() {
    return postgres().url();
  }

  /** Returns the number of brokers, running or not. */
  public int brokers() {
    SandboxBrokers cluster = brokers;
    return cluster == null ? 0 : cluster.all().size();
  }

  /** Writes both addresses as shell assignments to a file that lasts until {@link #close}. */
  public Path publishAddresses() {
    Path env = dir.resolve(ENV_FILE);
    sandboxDirectory.write(
        env, "KAFKA_BOOTSTRAP=" + bootstrap() + "\nPOSTGRES_URL=" + postgresUrl() + "\n");
    // A script that waits for this file must never find one that a killed sandbox left behind.
    envFileRemover.launch();
    return env;
  }

  private void deleteEnvFile() {
    try {
      Files.deleteIfExists(dir.resolve(ENV_FILE));
    } catch (IOException e) {
      throw new DrillException("could not remove " + dir.resolve(ENV_FILE), e);
    }
  }

  /**
   * Stops a broker with a controlled shutdown, which moves its leaderships first. Ids start at 1.
   */
  public void stopBroker(int brokerId) {
    kafka().broker(brokerId).stop(STOP_TIMEOUT);
  }

  public void killBroker(int brokerId) {
    kafka().broker(brokerId).kill();
  }

  public void startBroker(int brokerId) {
    kafka().start(brokerId);
  }

  /**
   * Drops the log files of some topics from Linux's page cache, which needs no privilege.
   *
   * @return whether this system could do it
   */
  public boolean dropFromPageCache(Collection<String> topics) throws IOException {
    return kafka().dropFromPageCache(Set.copyOf(topics));
  }

  /** Stops Postgres with a fast shutdown, which rolls back open transactions. */
  public void stopPostgres() {
    postgres().server().stop(STOP_TIMEOUT);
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
    List<ChildProcess> servers = new ArrayList<>(List.of(envFileRemover));
    if (brokers != null) {
      servers.addAll(kafka().all());
    }
    if (database != null) {
      servers.add(postgres().server());
    }
    servers.forEach(ChildProcess::disableLaunch);
    try {
      CompletableFuture.allOf(
              servers.stream()
                  .map(server ->
                      CompletableFuture.runAsync(
                          () -> server.stop(CLOSE_TIMEOUT),
                          task -> new Thread(task, "lagdrill-sandbox-stop").start()))
                  .toArray(CompletableFuture[]::new))
          .join();
      deleteEnvFile();
    } finally {
      sandboxDirectory.close();
    }
  }
}
