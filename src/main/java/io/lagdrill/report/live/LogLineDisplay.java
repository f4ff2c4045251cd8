package io.lagdrill.report.live;

import static java.util.stream.Collectors.joining;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.report.text.TerminalText;
import java.io.PrintWriter;

/** Prints progress to a pipe or a log as plain lines, less often once a phase has run a while. */
final class LogLineDisplay implements ProgressDisplay {
  private static final double EARLY_PHASE_SECONDS = 120;

  // Both intervals are half a tick short, so that a tick that comes slightly early still counts.
  private static final double EARLY_INTERVAL_SECONDS = 4.5;
  private static final double LATER_INTERVAL_SECONDS = 29.5;

  private final PrintWriter err;
  private double nextLineAt;

  LogLineDisplay(PrintWriter err) {
    this.err = err;
  }

  @Override
  public void line(String text) {
    err.println(text);
  }

  @Override
  public void show(LiveStatus status) {
    double elapsed = status.state().elapsed();
    if (elapsed < nextLineAt) {
      return;
    }
    nextLineAt =
        elapsed
            + (status.state().current().clock() < EARLY_PHASE_SECONDS
                ? EARLY_INTERVAL_SECONDS
                : LATER_INTERVAL_SECONDS);
    line(
        TerminalText.plain(
                String.join(
                    "  ",
                    HumanFormat.wholeSeconds(elapsed),
                    status.phase().name(),
                    "lag " + status.formatted(Signal.LAG),
                    "load " + status.formatted(Signal.LOAD_RATE),
                    "drain "
                        + status.formatted(Signal.DRAIN_RATE)
                        + status.canaries().stream()
                            .map(canary -> "  " + canary)
                            .collect(joining()),
                    status.eta()))
            .strip());
  }
}
