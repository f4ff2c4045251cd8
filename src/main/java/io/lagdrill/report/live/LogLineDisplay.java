package io.lagdrill.report.live;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.report.text.TerminalText;
import java.io.PrintWriter;

/** Progress for a pipe or a log: a line every few seconds, and fewer as the hours pass. */
final class LogLineDisplay implements ProgressDisplay {
  private final PrintWriter err;
  private double next;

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
    if (elapsed < next) {
      return;
    }
    next = elapsed + (status.state().current().clock() < 120 ? 4.5 : 29.5);
    line(
        TerminalText.plain(
                String.join(
                    "  ",
                    HumanFormat.seconds(Math.rint(elapsed)),
                    status.phase().name(),
                    "lag " + status.shown(Signal.LAG),
                    "load " + status.shown(Signal.LOAD_RATE),
                    "drain " + status.shown(Signal.DRAIN_RATE),
                    status.eta()))
            .strip());
  }
}
