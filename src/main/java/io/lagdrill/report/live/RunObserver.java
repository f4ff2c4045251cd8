package io.lagdrill.report.live;

import io.lagdrill.drill.Drill;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.RunDirectory;
import java.util.List;

/**
 * Receives a run's progress. Ticks arrive on a separate thread, and a slow observer misses some.
 */
public interface RunObserver {
  /** Reports a step before or after the drill itself, such as "auditing 1.2M messages". */
  void progress(String step);

  /** Reports that the run directory can be read. The first tick follows. */
  void begin(RunDirectory directory, Drill drill);

  /** Reports one tick and its events. The state of the last tick has an ending. */
  void tick(EngineState state, TickSample sample, List<TimelineEvent> events);
}
