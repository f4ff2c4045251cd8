package io.lagdrill.drill.message;

/** Makes one topic's messages for one producer, on that producer's thread. */
@FunctionalInterface
public interface MessageGenerator {
  /** Returns the next message, given its scheduled send time in epoch milliseconds. */
  Message next(long dueMillis);
}
