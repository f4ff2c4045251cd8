package io.lagdrill.runtime.drain;

import java.util.concurrent.locks.LockSupport;

/** What one consumer's two threads have been told: to carry on, to stall, to leave or to die. */
final class ConsumerControl {
  private static final long GLANCE_NANOS = 50_000_000;

  private volatile boolean leaving;
  private volatile boolean killed;
  private volatile boolean stalled;

  boolean leaving() {
    return leaving;
  }

  /** Whether it is to leave without a word to its group. */
  boolean killed() {
    return killed;
  }

  void leave(boolean silently) {
    killed = silently;
    leaving = true;
  }

  boolean stalled() {
    return stalled;
  }

  void stall(boolean stall) {
    stalled = stall;
  }

  void sleepWhileStalled() {
    while (stalled && !leaving) {
      LockSupport.parkNanos(GLANCE_NANOS);
    }
  }

  /** Sleeps, unless it is told to leave. */
  void nap(long nanos) {
    long deadline = System.nanoTime() + nanos;
    for (long left = nanos; left > 0 && !leaving; left = deadline - System.nanoTime()) {
      LockSupport.parkNanos(Math.min(left, GLANCE_NANOS));
    }
  }
}
