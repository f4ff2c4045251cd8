package io.lagdrill.cli;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.drill.file.SearchDrills;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description =
        "Finds the highest drain rate at which every canary keeps its limit and no guard fires.")
final class SafeRateCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin private DrillArguments arguments;
  @Mixin private RunOptions options;
  @Mixin private LiveOptions live;

  @Option(names = "--json", description = "Prints report.json in place of the summary.")
  private boolean json;

  SafeRateCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws Exception {
    LoadedDrill loaded = arguments.load(terminal);
    if (loaded.origin().smoke()) {
      throw new UsageException(
          "a smoke run has no limits to search against; try the file with `lagdrill run --smoke`");
    }
    LoadedDrill search = SearchDrills.of(loaded);
    return BackgroundOutput.run(
        terminal,
        output ->
            new InteractiveRun(output, live, options.keep(), json).start(search, null, options));
  }
}
