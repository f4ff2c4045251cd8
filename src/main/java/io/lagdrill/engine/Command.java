package io.lagdrill.engine;

/** What reaches the engine from outside the drill file. */
public sealed interface Command {
  /** Halts load and drain, and the phase's clock. */
  record Pause() implements Command {}

  /** Ends a pause. */
  record Continue() implements Command {}

  /** Ends the current phase. */
  record Skip() implements Command {}

  /** Ends the drill. */
  record End(Ending ending) implements Command {}

  /** Changes a group; the text says how, for the timeline. */
  record Tune(String group, Tuning tuning, String text) implements Command {}

  /** Carries on after the run was down for a while. */
  record Resume(double gapSeconds) implements Command {}
}
