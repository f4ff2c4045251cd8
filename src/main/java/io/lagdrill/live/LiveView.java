package io.lagdrill.live;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lagdrill.drill.Drill;
import io.lagdrill.engine.State;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.Sample;
import io.lagdrill.report.Text;
import io.lagdrill.run.Observer;
import io.lagdrill.signal.Reading;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Human;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows a run as it goes. */
public final class LiveView implements Observer, AutoCloseable {
  private static final double STATUS_EVERY_SECONDS = 5;

  private final PrintWriter err;
  private @Nullable Drill drill;
  private double nextStatus;

  public LiveView(PrintWriter err) {
    this.err = err;
  }

  @Override
  public void say(String step) {
    err.println(Text.plain(step));
  }

  @Override
  public void begin(RunDirectory directory, Drill begun) {
    drill = begun;
  }

  @Override
  public void tick(State state, Sample sample, List<Event> events) {
    events.forEach(event -> say(Human.seconds(Math.rint(event.elapsed())) + "  " + event.text()));
    if (state.elapsed() >= nextStatus && state.ending() == null) {
      nextStatus = state.elapsed() + STATUS_EVERY_SECONDS;
      say(
          Human.seconds(Math.rint(state.elapsed()))
              + "  "
              + requireNonNull(drill).phases().get(state.current().index()).name()
              + Stream.of(Signal.LAG, Signal.LOAD_RATE, Signal.DRAIN_RATE)
                  .map(signal -> "  " + signal.key() + " " + shown(sample, signal))
                  .collect(joining()));
    }
  }

  private static String shown(Sample sample, Signal signal) {
    Reading reading = sample.readings().get(signal.key());
    return reading == null ? "?" : signal.dimension().format(reading.value());
  }

  @Override
  public void close() {
    err.flush();
  }
}
