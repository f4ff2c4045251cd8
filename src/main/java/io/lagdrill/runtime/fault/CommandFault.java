package io.lagdrill.runtime.fault;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.Fault;
import io.lagdrill.journal.FaultRecord;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs the user's own command, which may return at once or keep running until it is undone. */
final class CommandFault implements FaultAction {
  /**
   * The OS derives a process's start time from the boot time, which shifts when the clock is set.
   */
  private static final long START_TIME_TOLERANCE_MILLIS = 2000;

  private final CommandRunner commands;
  private final Fault fault;

  /** The process that an earlier lagdrill started for this fault, which may have outlived it. */
  private final FaultRecord.@Nullable ProcessId orphan;

  private @Nullable Process process;

  CommandFault(FaultContext context) {
    commands = context.commands();
    fault = context.fault();
    orphan = context.record().process();
  }

  @Override
  public String describe() {
    return "`" + fault.command().getFirst() + "` runs";
  }

  @Override
  public void begin() throws IOException {
    process = commands.start(fault.command());
  }

  @Override
  public Optional<FaultRecord.ProcessId> process() {
    return Optional.ofNullable(process).flatMap(started -> identify(started.toHandle()));
  }

  private static Optional<FaultRecord.ProcessId> identify(ProcessHandle handle) {
    return handle
        .info()
        .startInstant()
        .map(start -> new FaultRecord.ProcessId(handle.pid(), start.toEpochMilli()));
  }

  @Override
  public void sustain() {
    if (process != null && !process.isAlive() && process.exitValue() != 0) {
      throw new DrillException(
          "`" + fault.command().getFirst() + "` exited with " + process.exitValue());
    }
  }

  @Override
  public void undo() throws IOException, InterruptedException {
    if (process != null) {
      CommandRunner.terminate(process.toHandle());
    } else if (orphan != null) {
      ProcessHandle.of(orphan.pid())
          .filter(handle -> isSameProcess(handle, orphan))
          .ifPresent(CommandRunner::terminate);
    }
    commands.run(fault.undo());
  }

  private static boolean isSameProcess(ProcessHandle handle, FaultRecord.ProcessId recorded) {
    return identify(handle)
        .filter(now ->
            Math.abs(now.epochMillis() - recorded.epochMillis()) <= START_TIME_TOLERANCE_MILLIS)
        .isPresent();
  }
}
