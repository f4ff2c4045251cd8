package io.lagdrill.runtime.fault;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.Fault;
import io.lagdrill.journal.FaultRecord;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The team's own command, which may return at once or keep running until it is undone. */
final class CommandFault implements FaultAction {
  /** The system works a start time out from its boot time, which moves a little with the clock. */
  private static final long SAME_START_MILLIS = 2000;

  private final CommandRunner commands;
  private final Fault fault;
  private final FaultRecord.@Nullable Started orphan;
  private @Nullable Process process;

  /** {@code orphan} is what an earlier lagdrill started, and may have outlived it. */
  CommandFault(CommandRunner commands, Fault fault, FaultRecord.@Nullable Started orphan) {
    this.commands = commands;
    this.fault = fault;
    this.orphan = orphan;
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
  public Optional<FaultRecord.Started> process() {
    return Optional.ofNullable(process).flatMap(own -> identify(own.toHandle()));
  }

  private static Optional<FaultRecord.Started> identify(ProcessHandle handle) {
    return handle
        .info()
        .startInstant()
        .map(start -> new FaultRecord.Started(handle.pid(), start.toEpochMilli()));
  }

  @Override
  public void sustain() {
    if (process != null && !process.isAlive() && process.exitValue() != 0) {
      throw new DrillException(
          "`" + fault.command().get(0) + "` exited with " + process.exitValue());
    }
  }

  @Override
  public void undo() throws IOException, InterruptedException {
    if (process != null) {
      CommandRunner.end(process.toHandle());
    } else if (orphan != null) {
      ProcessHandle.of(orphan.pid())
          .filter(handle -> isSame(handle, orphan))
          .ifPresent(CommandRunner::end);
    }
    commands.run(fault.undo());
  }

  private static boolean isSame(ProcessHandle handle, FaultRecord.Started recorded) {
    return identify(handle)
        .filter(now -> Math.abs(now.epochMillis() - recorded.epochMillis()) <= SAME_START_MILLIS)
        .isPresent();
  }
}
