package io.lagdrill.sweep;

import io.lagdrill.drill.Drill;
import io.lagdrill.engine.State;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.Sample;
import io.lagdrill.run.Observer;
import io.lagdrill.signal.Reading;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Human;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Says a little of each run as it goes, and times how long its groups take to form. */
final class Commentary implements Observer {
  private static final double STATUS_EVERY_SECONDS = 30;

  private final Consumer<String> progress;
  private long begunNanos;
  private @Nullable Double forming;
  private double nextStatus = STATUS_EVERY_SECONDS;

  Commentary(Consumer<String> progress) {
    this.progress = progress;
  }

  double formingSeconds() {
    return Objects.requireNonNullElse(forming, 0.0);
  }

  @Override
  public void say(String step) {
    progress.accept("  " + step);
  }

  @Override
  public void begin(RunDirectory directory, Drill drill) {
    begunNanos = System.nanoTime();
  }

  @Override
  public void tick(State state, Sample sample, List<Event> events) {
    if (forming == null) {
      forming = (System.nanoTime() - begunNanos) / 1e9;
    }
    events.stream()
        .filter(event -> event.type() != Event.Type.PHASE && event.type() != Event.Type.STEP)
        .forEach(event -> say(event.text()));
    Reading lag = sample.readings().get(Signal.LAG.key());
    if (state.elapsed() >= nextStatus && lag != null) {
      nextStatus = state.elapsed() + STATUS_EVERY_SECONDS;
      say(
          "lag "
              + Human.count(lag.value())
              + " after "
              + Human.seconds(Math.rint(state.elapsed())));
    }
  }
}
