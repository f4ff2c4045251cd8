package io.lagdrill.cli;

import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.file.DrillOverrides;
import io.lagdrill.drill.file.LoadedDrill;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Runs a one-minute drill on a Kafka and a Postgres that it starts itself.")
final class DemoCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Changes a setting of the demo.")
  private List<String> set = new ArrayList<>();

  @Mixin private RunOptions options;
  @Mixin private LiveOptions live;

  DemoCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws Exception {
    LoadedDrill demo =
        DrillLoader.bundled("demo", new DrillOverrides(set, 1, false), terminal.environment());
    return BackgroundOutput.run(
        terminal,
        output -> new InteractiveRun(output, live, options.keep()).start(demo, null, options));
  }
}
