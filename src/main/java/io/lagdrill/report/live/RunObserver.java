package io.lagdrill.report.live;

import io.lagdrill.drill.Drill;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.RunDirectory;
import java.util.List;

/** Watches a run. Ticks reach it on a thread of their own, and some are skipped if it is slow. */
public interface RunObserver {
  /** A step before or after the drill itself, such as "auditing 1.2M messages". */
  void say(String step);

  /** The run directory exists and can be read; the first tick follows. */
  void begin(RunDirectory directory, Drill drill);

  /** One tick, with the events that it brought. The last has a state with an ending. */
  void tick(EngineState state, TickSample sample, List<TimelineEvent> events);
}
