package io.lagdrill.live;

import io.lagdrill.report.Text;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Human;
import java.io.PrintWriter;

/** Progress for a pipe or a log: a line every few seconds, and fewer as the hours pass. */
final class PlainLines implements Display {
  private final PrintWriter err;
  private double next;

  PlainLines(PrintWriter err) {
    this.err = err;
  }

  @Override
  public void line(String text) {
    err.println(text);
  }

  @Override
  public void show(Status status) {
    double elapsed = status.state().elapsed();
    if (elapsed < next) {
      return;
    }
    next = elapsed + (status.state().current().clock() < 120 ? 4.5 : 29.5);
    line(
        Text.plain(
                String.join(
                    "  ",
                    Human.seconds(Math.rint(elapsed)),
                    status.phase().name(),
                    "lag " + status.shown(Signal.LAG),
                    "load " + status.shown(Signal.LOAD_RATE),
                    "drain " + status.shown(Signal.DRAIN_RATE),
                    status.eta()))
            .strip());
  }
}
