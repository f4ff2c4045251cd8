package io.lagdrill.cli;

import static java.util.stream.Collectors.toSet;

import io.lagdrill.clients.KafkaAccess;
import io.lagdrill.clients.PostgresAccess;
import io.lagdrill.clients.Servers;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.file.DrillFile;
import io.lagdrill.drill.file.Overrides;
import io.lagdrill.error.Refusal;
import io.lagdrill.run.Leftovers;
import io.lagdrill.run.NewDirectory;
import io.lagdrill.run.Run;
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
    } else if (NewDirectory.clearUnbegun(arguments.path)) {
      terminal
          .out()
          .println("This run died before it created anything. Its directory is empty again.");
    } else if (arguments.directory().read().cleaned()) {
      terminal.out().println("Nothing of this run is left on the servers.");
    } else {
      try (Run run =
          Run.reopen(arguments.directory(), arguments.set, Quiet.surroundings(terminal))) {
        run.takeOver(run.directory().read());
        terminal.out().println("Removed " + run.clean() + ".");
      }
    }
    return Exit.PASS.code;
  }

  private void cleanStale() {
    Drill drill =
        DrillFile.load(
                arguments.path, new Overrides(arguments.set, 1, false), terminal.environment())
            .drill();
    String bootstrap = drill.kafka().bootstrap();
    Secret url = drill.postgres().url();
    if (bootstrap == null) {
      throw new Refusal(
          "--stale needs a drill that names a cluster. A sandbox is inside its run directory:"
              + " `lagdrill clean RUN` removes it.");
    }
    Servers servers =
        new Servers(
            KafkaAccess.of(drill.kafka(), bootstrap),
            url == null ? null : PostgresAccess.of(drill.postgres(), url.reveal()),
            null);
    servers.kafka().check();
    List<Leftovers> found = Leftovers.stale(servers);
    if (found.isEmpty()) {
      terminal.out().println("No dead run has left anything on these servers.");
      return;
    }
    for (Leftovers run : found) {
      terminal.out().println("run " + run.run() + ": " + run.describe());
      Stream.of(run.topics().keySet(), run.groups(), run.schemas())
          .flatMap(Collection::stream)
          .forEach(name -> terminal.out().println("  " + name));
    }
    if (!yes) {
      new Question(terminal, () -> false)
          .confirm("Remove all of this? None of these runs can then be resumed or audited.");
    }
    // One may have been resumed while the question was open.
    Set<String> listed = found.stream().map(Leftovers::run).collect(toSet());
    for (Leftovers run : Leftovers.stale(servers)) {
      if (listed.contains(run.run())) {
        run.remove(servers);
        terminal.out().println("Removed run " + run.run() + ".");
      }
    }
  }
}
