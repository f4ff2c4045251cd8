package io.lagdrill.engine;

/** A command that reaches the engine from outside the drill file, such as from `ctl`. */
public sealed interface EngineCommand {
  /** Halts the load, the drain and the phase's clock. */
  record Pause() implements EngineCommand {}

  /** Ends a pause. */
  record Continue() implements EngineCommand {}

  /** Keeps the current phase running for this tick, even if it is done. */
  record Hold() implements EngineCommand {}

  /** Ends the current phase. */
  record Skip() implements EngineCommand {}

  /** Ends the drill. */
  record End(DrillEnding ending) implements EngineCommand {}

  /** Changes a group's settings. The text describes the change for the timeline. */
  record Tune(String group, GroupSettings settings, String text) implements EngineCommand {}

  /** Continues a run whose process was down for {@code gapSeconds}. */
  record Resume(double gapSeconds) implements EngineCommand {}
}
