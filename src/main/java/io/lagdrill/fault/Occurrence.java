package io.lagdrill.fault;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lagdrill.error.Failure;
import io.lagdrill.journal.FaultRecord;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** One fault from its beginning to its undo, on a thread of its own. */
final class Occurrence {
  private static final int UNDO_TRIES = 3;

  final FaultRecord record;
  final Breakage breakage;
  private final Faults.Witness witness;
  private final CountDownLatch cutShort = new CountDownLatch(1);
  private final Thread thread;
  private volatile boolean inForce = true;

  Occurrence(FaultRecord record, Breakage breakage, Duration length, Faults.Witness witness) {
    this.record = record;
    this.breakage = breakage;
    this.witness = witness;
    thread = new Thread(() -> run(length), "fault " + record.number());
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  private void run(Duration length) {
    try {
      breakage.begin();
      long end = System.nanoTime() + length.toNanos();
      while (!cutShort.await(Math.min(end - System.nanoTime(), 1_000_000_000), NANOSECONDS)) {
        breakage.sustain();
        if (System.nanoTime() >= end) {
          break;
        }
      }
    } catch (Exception e) {
      witness.tell(
          "fault %d did not take effect in full: %s"
              .formatted(record.number(), Failure.rootCause(e)));
    } finally {
      undo(record, breakage, witness);
      inForce = false;
    }
  }

  /** One that cannot be undone stays owed in the journal, for `resume` or `clean` to try again. */
  static void undo(FaultRecord record, Breakage breakage, Faults.Witness witness) {
    for (int attempt = 1; attempt <= UNDO_TRIES; attempt++) {
      try {
        breakage.undo();
      } catch (Exception e) {
        if (attempt == UNDO_TRIES) {
          witness.tell(
              "fault %d could not be undone: %s".formatted(record.number(), Failure.rootCause(e)));
        } else {
          LockSupport.parkNanos(1_000_000_000);
        }
        continue;
      }
      witness.undone(record);
      return;
    }
  }

  boolean inForce() {
    return inForce;
  }

  void cutShort() {
    cutShort.countDown();
  }

  void awaitUndone() throws InterruptedException {
    thread.join();
  }
}
