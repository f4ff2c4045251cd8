package io.lagdrill.live;

import static java.util.Objects.requireNonNull;

import io.lagdrill.drill.Drill;
import io.lagdrill.engine.State;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.Sample;
import io.lagdrill.report.Text;
import io.lagdrill.run.Observer;
import io.lagdrill.unit.Human;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shows a run as it goes: on the terminal, and over HTTP if it is asked to. */
public final class LiveView implements Observer, AutoCloseable {
  private final Display display;
  private final @Nullable Server server;
  private @Nullable Drill drill;

  /**
   * Listens at once, so that a port in use refuses the run before anything is created.
   *
   * @param redraws whether {@code err} is a terminal that can move its cursor
   * @param serve {@code [HOST:]PORT}
   */
  public LiveView(PrintWriter err, boolean redraws, boolean coloured, @Nullable String serve) {
    display = redraws ? new Panel(err, coloured) : new PlainLines(err);
    server = serve == null ? null : new Server(serve);
    if (server != null) {
      say("serving the live report at " + server.url() + ", and metrics at /metrics");
    }
  }

  @Override
  public void say(String step) {
    display.line(Text.plain(step));
  }

  @Override
  public void begin(RunDirectory directory, Drill begun) {
    drill = begun;
    if (server != null) {
      server.show(directory);
    }
  }

  @Override
  public void tick(State state, Sample sample, List<Event> events) {
    events.forEach(event -> say(Human.seconds(Math.rint(event.elapsed())) + "  " + event.text()));
    Status status = new Status(requireNonNull(drill), state, sample);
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
