package io.lagdrill.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Plans a drill, then runs it, audits it and writes its report.")
final class RunCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin private DrillArguments arguments;
  @Mixin private RunOptions options;
  @Mixin private LiveOptions live;

  RunCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws Exception {
    return new Conduct(terminal, live, options.keep()).begin(arguments.load(terminal), options);
  }
}
