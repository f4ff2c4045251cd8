package io.lagdrill.engine;

/** What reaches the engine from outside the drill file. */
public sealed interface EngineCommand {
  /** Halts load and drain, and the phase's clock. */
  record Pause() implements EngineCommand {}

  /** Ends a pause. */
  record Continue() implements EngineCommand {}

  /** Ends the current phase. */
  record Skip() implements EngineCommand {}

  /** Ends the drill. */
  record End(DrillEnding ending) implements EngineCommand {}

  /** Changes a group; the text says how, for the timeline. */
  record Tune(String group, GroupSettings tuning, String text) implements EngineCommand {}

  /** Carries on after the run was down for a while. */
  record Resume(double gapSeconds) implements EngineCommand {}
}
