package io.lagdrill.cli;

import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.file.DrillOverrides;
import io.lagdrill.drill.file.LoadedDrill;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The drill file of a command, and the options that change it. */
final class DrillArguments {
  @Parameters(index = "0", paramLabel = "DRILL", description = "The drill file.")
  private Path file;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description =
          "Changes a setting, such as groups.orders.consumers=8. An empty value drops it.")
  private List<String> set = new ArrayList<>();

  @Option(
      names = "--scale",
      paramLabel = "F",
      description =
          "Multiplies message counts and the durations of phases, budgets and guards, but no rate.")
  private double scale = 1;

  @Option(
      names = "--smoke",
      description = "Shrinks the drill to under a minute on the sandbox, to prove the file.")
  private boolean smoke;

  LoadedDrill load(Terminal terminal) {
    return load(terminal, List.of());
  }

  /**
   * Loads the drill with further assignments, which are applied after those of the command line.
   */
  LoadedDrill load(Terminal terminal, List<String> moreSets) {
    return DrillLoader.load(file, overrides(moreSets), terminal.environment());
  }

  Path file() {
    return file;
  }

  DrillOverrides overrides(List<String> moreSets) {
    return new DrillOverrides(
        Stream.concat(set.stream(), moreSets.stream()).toList(), scale, smoke);
  }
}
