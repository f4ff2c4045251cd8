package io.lagdrill.cli;

import io.lagdrill.drill.Drill;
import io.lagdrill.engine.State;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.Sample;
import io.lagdrill.run.Observer;
import io.lagdrill.run.Surroundings;
import java.util.List;
import java.util.Optional;

/** The observer of a command that runs no drill. */
record Quiet(Terminal terminal) implements Observer {

  static Surroundings surroundings(Terminal terminal) {
    return new Surroundings(new Quiet(terminal), Optional::empty, terminal.environment());
  }

  @Override
  public void say(String step) {
    terminal.err().println(step);
  }

  @Override
  public void begin(RunDirectory directory, Drill drill) {}

  @Override
  public void tick(State state, Sample sample, List<Event> events) {}
}
