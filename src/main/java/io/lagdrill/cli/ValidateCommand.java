package io.lagdrill.cli;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.LoadedDrill;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Checks a drill file, and contacts nothing.")
final class ValidateCommand implements Runnable {
  private final Terminal terminal;

  @Mixin private DrillArguments arguments;

  @Option(
      names = "--print",
      description = "Prints the drill as it would run, with its defaults and without its secrets.")
  private boolean print;

  ValidateCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    LoadedDrill loaded = arguments.load(terminal);
    Drill drill = loaded.drill();
    terminal
        .out()
        .println(
            print
                ? loaded.recorded().stripTrailing()
                : "%s is valid: %s, %s, %s, %s"
                    .formatted(
                        drill.name(),
                        HumanFormat.countOf(drill.workload().topics().size(), "topic"),
                        HumanFormat.countOf(drill.groups().size(), "group"),
                        HumanFormat.countOf(drill.phases().size(), "phase"),
                        HumanFormat.countOf(drill.guards().size(), "guard")));
  }
}
