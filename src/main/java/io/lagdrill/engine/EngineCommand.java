package io.lagdrill.engine;

/** A command that reaches the engine from outside the drill file, such as from `ctl`. */
public sealed interface EngineCommand {
  /** Halts the load, the drain and the phase's clock. */
  record Pause() implements EngineCommand {}

  /** Ends a pause. */
  record Continue() implements EngineCommand {}

  /** Keeps the load and the drain halted after this tick, in a phase that has not run yet. */
  record Hold() implements EngineCommand {}

  /** Begins a phase afresh at this tick, because it was held during the last one. */
  record Restart() implements EngineCommand {}

  /** Ends the current phase. */
  record Skip() implements EngineCommand {}

  /** Ends the drill. */
  record End(DrillEnding ending) implements EngineCommand {}

  /** Changes a group's settings. The text describes the change for the timeline. */
  record Tune(String group, GroupSettings settings, String text) implements EngineCommand {}

  /** Continues a run whose process was down for {@code gapSeconds}. */
  record Resume(double gapSeconds) implements EngineCommand {}
}
