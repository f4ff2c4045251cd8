package io.lagdrill.workflow.servers;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.SecretRedactor;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.kafka.TopicIds;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.sandbox.Sandbox;
import io.lagdrill.journal.StoredRun;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * The servers of one run, each of which has answered a check. It starts the sandbox if the drill
 * needs one.
 */
public final class ServerEnvironment implements AutoCloseable {
  private final Servers servers;
  private final KafkaAccess control;
  private final @Nullable Sandbox sandbox;
  private final Set<String> secrets = new HashSet<>();

  /** Connects to the servers. A sandbox keeps its data in {@code sandboxDir}. */
  public ServerEnvironment(LoadedDrill loaded, Path sandboxDir, Consumer<String> progress) {
    Drill drill = loaded.drill();
    requireReachableByWorkers(drill);
    secrets.addAll(loaded.secrets());
    String bootstrap = drill.kafka().bootstrap();
    Secret url = drill.postgres().url();
    // The team's servers are checked first, so that a wrong address does not cost a sandbox's
    // start.
    KafkaAccess kafka = bootstrap == null ? null : KafkaAccess.of(drill.kafka(), bootstrap);
    PostgresAccess postgres =
        url == null ? null : PostgresAccess.of(drill.postgres(), url.reveal());
    if (kafka != null) {
      kafka.check();
    }
    if (postgres != null) {
      postgres.check();
    }
    KafkaAccess separateControl = drill.control() == null ? null : KafkaAccess.of(drill.control());
    if (separateControl != null) {
      separateControl.check();
    }
    boolean ownKafka = kafka == null;
    boolean ownPostgres = postgres == null && drill.usesDatabase();
    if (ownKafka || ownPostgres) {
      progress.accept(
          "starting "
              + (ownKafka && ownPostgres ? "Kafka and Postgres" : ownKafka ? "Kafka" : "Postgres")
              + " on this machine");
      sandbox = Sandbox.start(sandboxDir, drill.sandbox(), ownKafka, ownPostgres);
      kafka = ownKafka ? KafkaAccess.of(drill.kafka(), sandbox.bootstrap()) : kafka;
      postgres =
          ownPostgres ? PostgresAccess.of(drill.postgres(), sandbox.postgresUrl()) : postgres;
    } else {
      sandbox = null;
    }
    servers = new Servers(requireNonNull(kafka), postgres, sandbox == null ? null : sandboxDir);
    control = requireNonNullElse(separateControl, kafka);
    secrets.addAll(kafka.secrets());
    secrets.addAll(control.secrets());
    if (postgres != null) {
      secrets.addAll(postgres.secrets());
    }
  }

  /** Refuses a drill whose workers could not know where its servers are. */
  public static void requireReachableByWorkers(Drill drill) {
    boolean ownPostgres = drill.postgres().sandboxed() && drill.usesDatabase();
    if (drill.workers() > 0 && (drill.kafka().sandboxed() || ownPostgres)) {
      throw new UsageException(
          "workers cannot reach a sandbox that the run starts for itself; give "
              + (drill.kafka().sandboxed() ? "kafka.bootstrap" : "postgres.url")
              + ", which `lagdrill sandbox` can supply");
    }
  }

  /** Returns whether a drill touches no server but the sandbox's. */
  public static boolean allSandbox(Drill drill) {
    return drill.kafka().sandboxed() && drill.postgres().sandboxed();
  }

  public Servers servers() {
    return servers;
  }

  /** Returns the cluster that carries orders to workers. */
  public KafkaAccess control() {
    return control;
  }

  /** Returns the drill's servers, and then the control cluster if that is another one. */
  public List<Servers> withControlCluster() {
    return control.equals(servers.kafka())
        ? List.of(servers)
        : List.of(servers, new Servers(control, null, null));
  }

  public @Nullable Sandbox sandbox() {
    return sandbox;
  }

  /** Describes a topic of a run that has been deleted or replaced, if there is one. */
  public Optional<String> missingTopic(StoredRun stored) {
    try (Admin admin = servers.kafka().admin()) {
      return TopicIds.list(admin)
          .describeDeleted(stored.header().names().topics().values(), stored.topicIds());
    }
  }

  public String redact(String text) {
    return SecretRedactor.redact(text, secrets);
  }

  @Override
  public void close() {
    if (sandbox != null) {
      sandbox.close();
    }
  }
}
