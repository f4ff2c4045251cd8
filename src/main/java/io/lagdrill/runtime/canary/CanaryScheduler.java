package io.lagdrill.runtime.canary;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;

/**
 * Starts each canary's requests at even intervals, whether or not earlier ones have ended. Its
 * thread never waits for a server, so it is late only when the whole process is.
 */
final class CanaryScheduler {
  /** A canary's rate, and what starts one of its requests. */
  record Schedule(double perSecond, Consumer<CanaryRequest> sender) {}

  private final List<Schedule> schedules;
  private final DoubleSupplier clock;
  private final PauseLog pauses;
  private final double[] due;

  CanaryScheduler(List<Schedule> schedules, DoubleSupplier clock, PauseLog pauses) {
    this.schedules = schedules;
    this.clock = clock;
    this.pauses = pauses;
    due = new double[schedules.size()];
    double now = clock.getAsDouble();
    // The canaries start apart, so that they do not queue behind each other.
    Arrays.setAll(due, i -> now + i / (schedules.get(i).perSecond() * due.length));
  }

  /** Runs until the thread is interrupted. */
  void run() {
    while (!Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(Math.round(sendDueRequests() * 1e9));
    }
  }

  /** Sends what is due now, and returns the seconds to sleep. */
  double sendDueRequests() {
    double now = clock.getAsDouble();
    boolean paused = pauses.wake(now);
    double sleep = PauseLog.MAX_SLEEP_SECONDS;
    for (int i = 0; i < due.length; i++) {
      Schedule schedule = schedules.get(i);
      if (paused && due[i] < now) {
        // Sending all that a pause has missed would be a burst that the real user never sends.
        due[i] += Math.floor((now - due[i]) * schedule.perSecond()) / schedule.perSecond();
      }
      for (; due[i] <= now; due[i] += 1 / schedule.perSecond()) {
        schedule.sender().accept(new CanaryRequest(due[i], clock));
      }
      sleep = Math.min(sleep, due[i] - now);
    }
    return sleep;
  }
}
