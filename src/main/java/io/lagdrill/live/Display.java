package io.lagdrill.live;

/** Where progress goes. */
interface Display {
  /** Something that happened. It stays. */
  void line(String text);

  /** Called at each tick. */
  void show(Status status);

  /** Takes away whatever would be redrawn. */
  default void clear() {}
}
