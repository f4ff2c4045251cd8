package io.lagdrill.workflow.run;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.DaemonThreads;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.report.live.RunObserver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/** Shows a run's ticks on a thread of its own. If that falls behind, it skips to the newest. */
final class BackgroundObserver implements AutoCloseable {
  private static final long CLOSING_SECONDS = 2;

  private final RunObserver observer;
  private final ExecutorService thread = DaemonThreads.newExecutor("display");
  private final List<TimelineEvent> events = new ArrayList<>();
  private @Nullable Tick waiting;

  private record Tick(EngineState state, TickSample sample) {}

  BackgroundObserver(RunObserver observer) {
    this.observer = observer;
  }

  synchronized void tick(EngineState state, TickSample sample, List<TimelineEvent> more) {
    events.addAll(more);
    if (waiting == null) {
      thread.execute(this::show);
    }
    waiting = new Tick(state, sample);
  }

  private void show() {
    Tick tick;
    List<TimelineEvent> taken;
    synchronized (this) {
      tick = requireNonNull(waiting);
      waiting = null;
      taken = List.copyOf(events);
      events.clear();
    }
    observer.tick(tick.state(), tick.sample(), taken);
  }

  /** Waits briefly for the last tick to be shown. */
  @Override
  public void close() {
    DaemonThreads.shutDownAndAwait(thread, Duration.ofSeconds(CLOSING_SECONDS));
  }
}
