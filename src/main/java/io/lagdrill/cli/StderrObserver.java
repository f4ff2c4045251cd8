package io.lagdrill.cli;

import io.lagdrill.drill.Drill;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.report.live.RunObserver;
import io.lagdrill.workflow.run.RunContext;
import java.util.List;
import java.util.Optional;

/** Prints the steps of a command that runs no drill to standard error. */
record StderrObserver(Terminal terminal) implements RunObserver {

  static RunContext context(Terminal terminal) {
    return new RunContext(new StderrObserver(terminal), Optional::empty, terminal.environment());
  }

  @Override
  public void progress(String step) {
    terminal.err().println(step);
  }

  @Override
  public void begin(RunDirectory directory, Drill drill) {}

  @Override
  public void tick(EngineState state, TickSample sample, List<TimelineEvent> events) {}
}
