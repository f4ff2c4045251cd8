package io.lagdrill.cli;

import io.lagdrill.core.Json;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.ChangeWindow;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.SecretRedactor;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.sandbox.Sandbox;
import io.lagdrill.plan.MirrorPreflight;
import io.lagdrill.plan.Plan;
import io.lagdrill.plan.Planner;
import io.lagdrill.report.text.PlanTable;
import io.lagdrill.runtime.probe.SourceDiscovery;
import io.lagdrill.workflow.servers.ServerEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Callable;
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
    LoadedDrill loaded = MirrorPreflight.measure(arguments.load(terminal), terminal.err()::println);
    ChangeWindow window = loaded.drill().window();
    Instant now = Instant.now();
    if (window != null && now.isBefore(window.from())) {
      now = window.from();
      terminal.err().println("Planning for a start at " + now + ", when the window opens.");
    }
    Optional<Plan> quick = Planner.withoutServers(loaded, HERE, now);
    Plan plan = quick.isPresent() ? quick.get() : withServers(loaded, now);
    terminal.out().println(json ? Json.write(plan) : PlanTable.of(plan));

    return (plan.refusals().isEmpty() ? ExitCode.PASS : ExitCode.NOT_STARTED).code;
  }

  private Plan withServers(LoadedDrill loaded, Instant now) throws IOException {
    Path dir = Files.createTempDirectory("lagdrill-plan");
    try (ServerEnvironment environment =
        new ServerEnvironment(loaded, dir, terminal.err()::println)) {
      Servers found = environment.servers();
      Servers servers =
          new Servers(found.kafka(), found.postgres(), found.sandboxDir() == null ? null : HERE);
      Drill drill = loaded.drill();
      String id = RunNames.newId();
      return Planner.plan(
          loaded,
          servers,
          SourceDiscovery.discover(drill, servers, RunNames.of(drill, id, id), () -> 0),
          now);
    } catch (DrillException e) {
      throw new UsageException(
          SecretRedactor.redact(String.valueOf(e.getMessage()), loaded.secrets()), e);
    } finally {
      Sandbox.delete(dir);
      Files.deleteIfExists(dir);
    }
  }
}
