package io.lagdrill.cli;

import io.lagdrill.journal.RunDirectory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The run directory of a command that goes back to a run's servers. */
final class RunArguments {
  @Parameters(index = "0", paramLabel = "RUN", description = "The run directory.")
  Path path;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description =
          "Gives a secret again, or changes an address, a disk budget, a guard or the window.")
  List<String> set = new ArrayList<>();

  RunDirectory directory() {
    return new RunDirectory(path);
  }
}
