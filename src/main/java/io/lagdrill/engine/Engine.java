package io.lagdrill.engine;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Phase;
import io.lagdrill.engine.protocol.LoadOrder;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.protocol.TickSample;
import io.lagdrill.engine.protocol.TimelineEvent;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Decides what a drill does next, as a pure function of its state and the latest sample. It reads
 * no clock and touches no server.
 *
 * <p>Each tick does the following, in this order:
 *
 * <ol>
 *   <li>The current phase records the sample, and guards fire or clear.
 *   <li>Commands are applied.
 *   <li>Disk protection or a guard may abort the drill.
 *   <li>A {@code degrade} guard may jump to a recovery.
 *   <li>A phase that is done or has timed out gives way to the next one, except that a recovery's
 *       timeout ends the drill.
 *   <li>The next order is built.
 * </ol>
 */
public record Engine(Drill drill, DiskProtection disk) {

  /** The state after a tick, which holds the next order, and the events of that tick. */
  public record Decision(EngineState state, List<TimelineEvent> events) {}

  /** Begins the first phase. */
  public Decision start(TickSample sample) {
    Order none = new Order(new LoadOrder(0, 0, Map.of()), Map.of());
    EngineState blank =
        new EngineState(
            sample.elapsed(),
            List.of(),
            GuardSet.initialStates(drill),
            OperatorOverrides.of(drill),
            none,
            List.of(),
            null,
            0,
            null,
            null);
    return new EngineStep(new PhaseSchedule(drill, drill.phases().getFirst()), disk, blank, sample)
        .first();
  }

  /**
   * Returns whether a reading that protects the current phase has neither arrived nor become
   * overdue.
   */
  public boolean awaitsReading(EngineState state, TickSample sample) {
    Phase phase = drill.phases().get(state.current().index());
    return Stream.concat(
            disk.requiredReadings(drill).stream(),
            drill.guards().stream()
                .filter(guard -> guard.then() != Guard.Action.WARN && guard.watches(phase))
                .map(guard -> guard.when().signal()))
        .anyMatch(key -> sample.missing().contains(key) && !sample.stale().contains(key));
  }

  /** Advances the drill by one tick. */
  public Decision step(EngineState state, TickSample sample, List<EngineCommand> commands) {
    return new EngineStep(PhaseSchedule.of(drill, state.current()), disk, state, sample)
        .next(commands);
  }
}
