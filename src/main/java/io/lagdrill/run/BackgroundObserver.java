package io.lagdrill.run;

import static java.util.Objects.requireNonNull;

import io.lagdrill.engine.State;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.Sample;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/** Shows a run's ticks on a thread of its own. If that falls behind, it skips to the newest. */
final class BackgroundObserver implements AutoCloseable {
  private static final long CLOSING_SECONDS = 2;

  private final Observer observer;
  private final ExecutorService thread = Threads.single("display");
  private final List<Event> events = new ArrayList<>();
  private @Nullable Tick waiting;

  private record Tick(State state, Sample sample) {}

  BackgroundObserver(Observer observer) {
    this.observer = observer;
  }

  synchronized void tick(State state, Sample sample, List<Event> more) {
    events.addAll(more);
    if (waiting == null) {
      thread.execute(this::show);
    }
    waiting = new Tick(state, sample);
  }

  private void show() {
    Tick tick;
    List<Event> taken;
    synchronized (this) {
      tick = requireNonNull(waiting);
      waiting = null;
      taken = List.copyOf(events);
      events.clear();
    }
    observer.tick(tick.state(), tick.sample(), taken);
  }

  /** Gives the last tick a moment to be shown. */
  @Override
  public void close() {
    Threads.finish(thread, Duration.ofSeconds(CLOSING_SECONDS));
  }
}
