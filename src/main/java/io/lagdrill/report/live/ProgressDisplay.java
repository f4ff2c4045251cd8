package io.lagdrill.report.live;

/** Shows a run's events and its current status on standard error. */
interface ProgressDisplay {
  /** Prints a line that is never redrawn. */
  void line(String text);

  /** Shows the status of the latest tick. */
  void show(LiveStatus status);

  /** Erases the lines that the next tick would redraw. */
  default void clear() {}
}
