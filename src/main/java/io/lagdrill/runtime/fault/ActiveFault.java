package io.lagdrill.runtime.fault;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.journal.FaultRecord;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** One fault from its beginning to its undo, on a thread of its own. */
final class ActiveFault {
  private static final long SECOND_NANOS = 1_000_000_000;
  private static final int UNDO_TRIES = 3;

  /** For a database that is on its way back when the drill ends. */
  private static final long DATABASE_PATIENCE_NANOS = 30 * SECOND_NANOS;

  final FaultAction action;
  private final FaultRecorder recorder;
  private final CountDownLatch cutShort = new CountDownLatch(1);
  private final CountDownLatch over = new CountDownLatch(1);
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
    // Nothing on a server is broken before the journal says how to undo it.
    if (!recorder.note(record)) {
      over.countDown();
      return;
    }
    try {
      action.begin();
      action.process().map(record::with).ifPresent(this::note);
      long end = System.nanoTime() + length.toNanos();
      while (!cutShort.await(Math.min(end - System.nanoTime(), SECOND_NANOS), NANOSECONDS)) {
        action.sustain();
        if (System.nanoTime() >= end) {
          break;
        }
      }
    } catch (Exception e) {
      String why = DrillException.rootCause(e);
      note(record.failed(why));
      recorder.tell("fault %d did not take effect: %s".formatted(record.number(), why));
    } finally {
      undo();
    }
  }

  private void note(FaultRecord changed) {
    record = changed;
    recorder.note(changed);
  }

  /**
   * A database that is away is waited for while the drill lasts. What cannot be undone stays owed
   * in the journal, for `resume` or `clean` to try again.
   */
  void undo() {
    try {
      long lastLive = System.nanoTime();
      for (int attempt = 1; ; attempt++) {
        try {
          action.undo();
          recorder.undone(record);
          return;
        } catch (Exception e) {
          lastLive = cutShort.getCount() > 0 ? System.nanoTime() : lastLive;
          if (e instanceof SQLException
              ? System.nanoTime() - lastLive > DATABASE_PATIENCE_NANOS
              : attempt >= UNDO_TRIES) {
            recorder.stuck(record, e);
            return;
          }
          LockSupport.parkNanos(SECOND_NANOS);
        }
      }
    } finally {
      over.countDown();
    }
  }

  boolean inForce() {
    return over.getCount() > 0;
  }

  void cutShort() {
    cutShort.countDown();
  }

  void awaitUndone() throws InterruptedException {
    over.await();
  }
}
