package io.lagdrill.runtime.fault;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.journal.FaultRecord;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs one occurrence of a fault on its own thread: journals it, begins it, waits and undoes it.
 */
final class ActiveFault {
  private static final long SECOND_NANOS = 1_000_000_000;
  private static final int MAX_UNDO_ATTEMPTS = 3;

  /** How long an undo waits, once the drill has ended, for a database that is still restarting. */
  private static final long DATABASE_TIMEOUT_NANOS = 30 * SECOND_NANOS;

  final FaultAction action;
  private final FaultRecorder recorder;
  private final CountDownLatch endRequested = new CountDownLatch(1);
  private final CountDownLatch finished = new CountDownLatch(1);
  private volatile FaultRecord record;

  ActiveFault(FaultRecord record, FaultAction action, FaultRecorder recorder) {
    this.record = record;
    this.action = action;
    this.recorder = recorder;
  }

  FaultRecord record() {
    return record;
  }

  void start(Duration length) {
    Thread thread = new Thread(() -> run(length), "fault " + record.number());
    thread.setDaemon(true);
    thread.start();
  }

  private void run(Duration length) {
    // The fault must be in the journal before it begins, so that a later process can undo it.
    if (!recorder.write(record)) {
      finished.countDown();
      return;
    }
    try {
      action.begin();
      action.process().map(record::with).ifPresent(this::update);
      long endNanos = System.nanoTime() + length.toNanos();
      while (!endRequested.await(
          Math.min(endNanos - System.nanoTime(), SECOND_NANOS), NANOSECONDS)) {
        action.sustain();
        if (System.nanoTime() >= endNanos) {
          break;
        }
      }
    } catch (Exception e) {
      String reason = DrillException.rootCause(e);
      update(record.failed(reason));
      recorder.addEvent("fault %d did not take effect: %s".formatted(record.number(), reason));
    } finally {
      undo();
    }
  }

  private void update(FaultRecord changed) {
    record = changed;
    recorder.write(changed);
  }

  /**
   * Undoes the fault, with retries. It waits for an unreachable database for as long as the drill
   * runs. A fault that cannot be undone stays open in the journal, so {@code resume} or {@code
   * clean} tries again.
   */
  void undo() {
    try {
      long lastRunningNanos = System.nanoTime();
      for (int attempt = 1; ; attempt++) {
        try {
          action.undo();
          recorder.undone(record);
          return;
        } catch (Exception e) {
          lastRunningNanos = endRequested.getCount() > 0 ? System.nanoTime() : lastRunningNanos;
          if (e instanceof SQLException
              ? System.nanoTime() - lastRunningNanos > DATABASE_TIMEOUT_NANOS
              : attempt >= MAX_UNDO_ATTEMPTS) {
            recorder.undoFailed(record, e);
            return;
          }
          LockSupport.parkNanos(SECOND_NANOS);
        }
      }
    } finally {
      finished.countDown();
    }
  }

  boolean inForce() {
    return finished.getCount() > 0;
  }

  /** Makes the fault's thread undo it now, without waiting for its length to pass. */
  void endEarly() {
    endRequested.countDown();
  }

  void awaitUndone() throws InterruptedException {
    finished.await();
  }
}
