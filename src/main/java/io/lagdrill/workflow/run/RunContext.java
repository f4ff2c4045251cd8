package io.lagdrill.workflow.run;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.report.live.RunObserver;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * What a run needs from the command that started it.
 *
 * @param signal gives the name of the signal that has asked the process to stop, if one has
 * @param environment the variables for the drill file and for the team's commands
 * @param clock gives the time of day
 */
public record RunContext(
    RunObserver observer,
    Supplier<Optional<String>> signal,
    Map<String, String> environment,
    Clock clock) {
  public RunContext(
      RunObserver observer, Supplier<Optional<String>> signal, Map<String, String> environment) {
    this(observer, signal, environment, Clock.systemUTC());
  }

  boolean stopRequested() {
    return signal.get().isPresent();
  }

  /** Refuses to go on if a signal has come. {@code when} ends the message. */
  void refuseIfStopped(String when) {
    signal
        .get()
        .ifPresent(name -> {
          throw new UsageException("stopped by " + name + " " + when);
        });
  }
}
