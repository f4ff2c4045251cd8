package io.lagdrill.report.live;

/** Where progress goes. */
interface ProgressDisplay {
  /** Something that happened. It stays. */
  void line(String text);

  /** Called at each tick. */
  void show(LiveStatus status);

  /** Takes away whatever would be redrawn. */
  default void clear() {}
}
