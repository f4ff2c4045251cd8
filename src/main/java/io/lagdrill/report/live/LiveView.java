package io.lagdrill.report.live;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.report.text.TerminalText;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shows a run's progress on the terminal and, with {@code --serve}, over HTTP. */
public final class LiveView implements RunObserver, AutoCloseable {
  private final ProgressDisplay display;
  private final @Nullable LiveServer server;
  private @Nullable Drill drill;

  /**
   * Starts listening at once, so that a port in use stops the run before anything is created.
   *
   * @param redraws whether {@code err} is a terminal that can move its cursor
   * @param serve the {@code [HOST:]PORT} to listen on, or null for no server
   */
  public LiveView(PrintWriter err, boolean redraws, boolean coloured, @Nullable String serve) {
    display = redraws ? new TerminalPanel(err, coloured) : new LogLineDisplay(err);
    server = serve == null ? null : new LiveServer(serve);
    if (server != null) {
      progress("serving the live report at " + server.url() + ", and metrics at /metrics");
    }
  }

  @Override
  public void progress(String step) {
    display.line(TerminalText.plain(step));
  }

  @Override
  public void begin(RunDirectory directory, Drill runningDrill) {
    drill = runningDrill;
    if (server != null) {
      server.show(directory);
    }
  }

  @Override
  public void tick(EngineState state, TickSample sample, List<TimelineEvent> events) {
    events.forEach(
        event -> progress(HumanFormat.wholeSeconds(event.elapsed()) + "  " + event.text()));
    LiveStatus status = new LiveStatus(requireNonNull(drill), state, sample);
    if (state.ending() == null) {
      display.show(status);
    } else {
      display.clear();
    }
    if (server != null) {
      server.show(status);
    }
  }

  @Override
  public void close() {
    display.clear();
    if (server != null) {
      server.close();
    }
  }
}
