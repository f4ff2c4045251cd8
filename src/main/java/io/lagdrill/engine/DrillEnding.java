package io.lagdrill.engine;

/** How and why a drill ended. */
public record DrillEnding(Kind kind, String reason) {

  /** The ways in which a drill can end. */
  public enum Kind {
    /** The last phase ended. */
    FINISHED,
    /** A recovery reached its timeout. */
    TIMED_OUT,
    /** A guard, disk protection, the change window or `ctl abort` stopped the drill. */
    ABORTED,
    /** The process received a signal, such as SIGINT. */
    INTERRUPTED,
    /** lagdrill itself failed. */
    BROKEN
  }
}
