package io.lagdrill.cli;

import static java.util.stream.Collectors.toSet;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.file.DrillOverrides;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.workflow.run.NewRunDirectory;
import io.lagdrill.workflow.run.Run;
import io.lagdrill.workflow.servers.RegisteredSubjects;
import io.lagdrill.workflow.servers.RunResources;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Removes what a run left on the servers. Its record and reports stay.",
    customSynopsis = {
      "lagdrill clean [--set KEY=VALUE]... RUN",
      "   or: lagdrill clean --stale [--yes] [--set KEY=VALUE]... DRILL"
    })
final class CleanCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin private RunArguments arguments;

  @Option(
      names = "--stale",
      description =
          "Takes a drill file, and removes what any run that is not live left on its servers.")
  private boolean stale;

  @Option(
      names = {"--yes", "-y"},
      description = "With --stale, removes without asking.")
  private boolean yes;

  CleanCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    if (stale) {
      cleanStale();
    } else if (NewRunDirectory.clearUnbegun(arguments.path)) {
      terminal
          .out()
          .println("This run died before it created anything. Its directory is empty again.");
    } else if (arguments.directory().read().cleaned()) {
      terminal.out().println("Nothing of this run is left on the servers.");
    } else {
      try (Run run =
          Run.open(arguments.directory(), arguments.set, StderrObserver.context(terminal))) {
        run.takeOver();
        terminal.out().println("Removed " + run.clean() + ".");
      }
    }
    return ExitCode.PASS.code;
  }

  private void cleanStale() {
    Drill drill =
        DrillLoader.load(
                arguments.path, new DrillOverrides(arguments.set, 1, false), terminal.environment())
            .drill();
    String bootstrap = drill.kafka().bootstrap();
    Secret url = drill.postgres().url();
    if (bootstrap == null) {
      throw new UsageException(
          "--stale needs a drill that names a cluster. A sandbox is inside its run directory:"
              + " `lagdrill clean RUN` removes it.");
    }
    Servers servers =
        new Servers(
            KafkaAccess.of(drill.kafka(), bootstrap),
            url == null ? null : PostgresAccess.of(drill.postgres(), url.reveal()),
            null);
    servers.kafka().check();
    List<RunResources> found = RunResources.stale(servers);
    if (found.isEmpty()) {
      terminal.out().println("No dead run has left anything on these servers.");
      return;
    }
    for (RunResources run : found) {
      terminal.out().println("run " + run.run() + ": " + run.describe());
      Stream.of(
              run.topics().keySet(),
              run.groups(),
              run.schemas(),
              RegisteredSubjects.named(drill, run.run())
                  .map(RegisteredSubjects::subjects)
                  .orElse(List.of()))
          .flatMap(Collection::stream)
          .forEach(name -> terminal.out().println("  " + name));
    }
    if (!yes) {
      new ConfirmationPrompt(terminal, () -> false)
          .confirm("Remove all of this? None of these runs can then be resumed or audited.");
    }
    // A run may have been resumed while the question was open, so the list is made again.
    Set<String> listed = found.stream().map(RunResources::run).collect(toSet());
    for (RunResources run : RunResources.stale(servers)) {
      if (listed.contains(run.run())) {
        RegisteredSubjects.named(drill, run.run()).ifPresent(RegisteredSubjects::remove);
        run.remove(servers);
        terminal.out().println("Removed run " + run.run() + ".");
      }
    }
  }
}
