package io.lagdrill.workflow.sweep;

import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.report.live.RunObserver;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Prints a few lines about each run of a sweep, and times how long its groups take to form. */
final class ProgressObserver implements RunObserver {
  private static final double STATUS_EVERY_SECONDS = 30;

  private final Consumer<String> progress;
  private long begunNanos;
  private @Nullable Double forming;
  private double nextStatus = STATUS_EVERY_SECONDS;

  ProgressObserver(Consumer<String> progress) {
    this.progress = progress;
  }

  double formingSeconds() {
    return Objects.requireNonNullElse(forming, 0.0);
  }

  @Override
  public void progress(String step) {
    progress.accept("  " + step);
  }

  @Override
  public void begin(RunDirectory directory, Drill drill) {
    begunNanos = System.nanoTime();
  }

  @Override
  public void tick(EngineState state, TickSample sample, List<TimelineEvent> events) {
    if (forming == null) {
      forming = (System.nanoTime() - begunNanos) / 1e9;
    }
    events.stream()
        .filter(event ->
            event.type() != TimelineEvent.Type.PHASE && event.type() != TimelineEvent.Type.STEP)
        .forEach(event -> progress(event.text()));
    Reading lag = sample.readings().get(Signal.LAG.key());
    if (state.elapsed() >= nextStatus && lag != null) {
      nextStatus = state.elapsed() + STATUS_EVERY_SECONDS;
      progress(
          "lag "
              + HumanFormat.count(lag.value())
              + " after "
              + HumanFormat.wholeSeconds(state.elapsed()));
    }
  }
}
