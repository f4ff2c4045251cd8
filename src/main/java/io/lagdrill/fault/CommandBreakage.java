package io.lagdrill.fault;

import io.lagdrill.drill.Fault;
import io.lagdrill.error.Failure;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The team's own command, which may return at once or keep running until it is undone. */
final class CommandBreakage implements Breakage {
  private final Commands commands;
  private final Fault fault;
  private @Nullable Process process;

  CommandBreakage(Commands commands, Fault fault) {
    this.commands = commands;
    this.fault = fault;
  }

  @Override
  public String describe() {
    return "`" + fault.command().get(0) + "` runs";
  }

  @Override
  public void begin() throws IOException {
    process = commands.start(fault.command());
  }

  @Override
  public void sustain() {
    if (process != null && !process.isAlive() && process.exitValue() != 0) {
      throw new Failure("`" + fault.command().get(0) + "` exited with " + process.exitValue());
    }
  }

  @Override
  public void undo() throws IOException, InterruptedException {
    if (process != null) {
      Commands.end(process);
    }
    commands.run(fault.undo());
  }
}
