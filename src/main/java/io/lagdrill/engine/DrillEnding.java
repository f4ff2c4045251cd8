package io.lagdrill.engine;

/** Why a drill is over. */
public record DrillEnding(Kind kind, String reason) {

  /** The ways to end. */
  public enum Kind {
    /** The last phase ended. */
    FINISHED,
    /** A recovery ran into its timeout. */
    TIMED_OUT,
    /** By a guard, disk protection, the window or `ctl abort`. */
    ABORTED,
    /** By a signal. */
    INTERRUPTED,
    /** lagdrill itself failed. */
    BROKEN
  }
}
