package io.lagdrill.testing;

import io.lagdrill.drill.KafkaSpec;
import io.lagdrill.drill.PostgresSpec;
import io.lagdrill.drill.SandboxSpec;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.sandbox.Sandbox;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.logging.LogManager;
import org.testcontainers.kafka.KafkaContainer;
import org.testcontainers.lifecycle.Startables;
import org.testcontainers.postgresql.PostgreSQLContainer;
import org.testcontainers.utility.MountableFile;

/** One Kafka and one Postgres for all the tests of a JVM. Tests keep to objects of their own. */
public final class TestServers {
  public static final KafkaSpec PLAIN_KAFKA =
      new KafkaSpec(null, null, Map.of(), null, null, null, null);
  public static final PostgresSpec PLAIN_POSTGRES =
      new PostgresSpec(null, null, null, new PostgresSpec.Capacity(null, null, null), null);

  private static TestServers shared;

  private final String bootstrap;
  private final String postgresUrl;
  private final Sandbox sandbox;
  private final Path sandboxDir;

  private TestServers(String bootstrap, String postgresUrl, Sandbox sandbox, Path sandboxDir) {
    this.bootstrap = bootstrap;
    this.postgresUrl = postgresUrl;
    this.sandbox = sandbox;
    this.sandboxDir = sandboxDir;
  }

  public static synchronized TestServers shared() {
    if (shared == null) {
      // The clients would fill the build's output with their settings.
      LogManager.getLogManager().reset();
      shared = Boolean.getBoolean("lagdrill.containers") ? onContainers() : onSandbox();
    }
    return shared;
  }

  private static TestServers onSandbox() {
    Path dir = Path.of(System.getProperty("java.io.tmpdir"), "lagdrill-test-" + UUID.randomUUID());
    Sandbox sandbox = Sandbox.start(dir, new SandboxSpec(1, SandboxSpec.Programs.AUTO), true, true);
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> {
              sandbox.close();
              Sandbox.delete(dir);
            }));
    return new TestServers(sandbox.bootstrap(), sandbox.postgresUrl(), sandbox, dir);
  }

  /** Testcontainers removes them when the JVM ends. */
  private static TestServers onContainers() {
    KafkaContainer kafka =
        new KafkaContainer("apache/kafka:4.1.0")
            .withEnv("KAFKA_AUTO_CREATE_TOPICS_ENABLE", "false")
            .withEnv("KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS", "1000")
            .withEnv("KAFKA_LOG_INITIAL_TASK_DELAY_MS", "1000")
            .withEnv("KAFKA_LOG_RETENTION_CHECK_INTERVAL_MS", "1000");
    // This command replaces the module's own, which switches fsync off.
    PostgreSQLContainer postgres =
        new PostgreSQLContainer("postgres:17.6")
            .withCommand(
                "postgres",
                "--max_connections=300",
                "--shared_preload_libraries=pg_stat_statements")
            .withCopyToContainer(
                MountableFile.forHostPath("compose/postgres/extensions.sql"),
                "/docker-entrypoint-initdb.d/extensions.sql");
    Startables.deepStart(kafka, postgres).join();
    String url =
        "postgresql://%s:%s@%s:%d/%s"
            .formatted(
                postgres.getUsername(),
                postgres.getPassword(),
                postgres.getHost(),
                postgres.getMappedPort(PostgreSQLContainer.POSTGRESQL_PORT),
                postgres.getDatabaseName());
    return new TestServers(kafka.getBootstrapServers(), url, null, null);
  }

  public String bootstrap() {
    return bootstrap;
  }

  /** A superuser's. */
  public String postgresUrl() {
    return postgresUrl;
  }

  public Servers servers() {
    return new Servers(
        KafkaAccess.of(PLAIN_KAFKA, bootstrap),
        PostgresAccess.of(PLAIN_POSTGRES, postgresUrl),
        sandboxDir);
  }

  /** For a test that stops a server, and starts it again before it ends. Empty on containers. */
  public Optional<Sandbox> sandbox() {
    return Optional.ofNullable(sandbox);
  }
}
