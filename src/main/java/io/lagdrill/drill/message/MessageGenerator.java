package io.lagdrill.drill.message;

/** Makes one topic's messages for one producer, on that producer's thread. */
@FunctionalInterface
public interface MessageGenerator {
  /** The next message, which is due at a time in epoch milliseconds. */
  Message next(long dueMillis);
}
