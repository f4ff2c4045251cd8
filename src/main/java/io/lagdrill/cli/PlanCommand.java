package io.lagdrill.cli;

import static java.util.Objects.requireNonNull;

import io.lagdrill.clients.KafkaAccess;
import io.lagdrill.clients.PostgresAccess;
import io.lagdrill.clients.RunNames;
import io.lagdrill.clients.Servers;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.Window;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.plan.Plan;
import io.lagdrill.plan.Planner;
import io.lagdrill.probe.Sources;
import io.lagdrill.protocol.Json;
import io.lagdrill.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description =
        "Works out what a drill needs and holds it against the servers. It changes nothing.")
final class PlanCommand implements Callable<Integer> {
  /** A run keeps its sandbox under the working directory, so that is the disk that counts. */
  private static final Path HERE = Path.of("").toAbsolutePath();

  private final Terminal terminal;

  @Mixin private DrillArguments arguments;

  @Option(names = "--json", description = "Prints the plan as JSON.")
  private boolean json;

  PlanCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException {
    LoadedDrill loaded = arguments.load(terminal);
    Window window = loaded.drill().window();
    Instant now = Instant.now();
    if (window != null && now.isBefore(window.from())) {
      now = window.from();
      terminal.err().println("Planning for a start at " + now + ", when the window opens.");
    }
    Optional<Plan> quick = Planner.withoutServers(loaded, HERE, now);
    Plan plan = quick.isPresent() ? quick.get() : withServers(loaded, now);
    terminal.out().println(json ? Json.write(plan) : plan.table());

    return (plan.refusals().isEmpty() ? Exit.PASS : Exit.NOT_STARTED).code;
  }

  private Plan withServers(LoadedDrill loaded, Instant now) throws IOException {
    Drill drill = loaded.drill();
    boolean ownKafka = drill.kafka().sandboxed();
    boolean ownPostgres = drill.postgres().sandboxed() && drill.writesToDatabase();
    if (!ownKafka && !ownPostgres) {
      return plan(loaded, null, now);
    }
    terminal.err().println("Starting a temporary sandbox");
    Path dir = Files.createTempDirectory("lagdrill-plan");
    try (Sandbox sandbox = Sandbox.start(dir, drill.sandbox(), ownKafka, ownPostgres)) {
      return plan(loaded, sandbox, now);
    } finally {
      Sandbox.delete(dir);
    }
  }

  private static Plan plan(LoadedDrill loaded, @Nullable Sandbox sandbox, Instant now) {
    Drill drill = loaded.drill();
    String bootstrap = drill.kafka().bootstrap();
    KafkaAccess kafka =
        KafkaAccess.of(
            drill.kafka(), bootstrap != null ? bootstrap : requireNonNull(sandbox).bootstrap());
    kafka.check();
    Secret url = drill.postgres().url();
    PostgresAccess postgres = null;
    if (url != null || drill.writesToDatabase()) {
      postgres =
          PostgresAccess.of(
              drill.postgres(), url != null ? url.reveal() : requireNonNull(sandbox).postgresUrl());
      postgres.check();
    }
    Servers servers = new Servers(kafka, postgres, sandbox == null ? null : HERE);
    String id = RunNames.newId();
    return Planner.plan(
        loaded, servers, Sources.of(drill, servers, RunNames.of(drill, id, id), () -> 0), now);
  }
}
