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
 * Runs a drill on paper. It reads no clock and touches no server; one thread owns its state.
 *
 * <p>At each tick, in this order: the current phase takes in the sample; guards fire and let go;
 * commands apply; disk protection or a guard may abort; `degrade` may jump to a recovery; a phase
 * that is done, skipped or timed out gives way to the next, except that a recovery's timeout ends
 * the drill; the next order is worked out.
 */
public record Engine(Drill drill, DiskProtection disk) {

  /** The state after a tick, whose order is the next one, and what happened. */
  public record Decision(EngineState state, List<TimelineEvent> events) {}

  /** Begins the first phase. */
  public Decision start(TickSample sample) {
    Phase first = drill.phases().get(0);
    Order none = new Order(new LoadOrder(0, 0, Map.of()), Map.of());
    EngineState blank =
        new EngineState(
            sample.elapsed(),
            List.of(),
            GuardSet.quiet(drill),
            OperatorOverrides.of(drill),
            none,
            List.of(),
            null,
            0,
            null);
    return new EngineStep(drill, disk, blank, new GuardSet(drill, first, blank.guards()), sample)
        .first();
  }

  /**
   * Whether a reading that protects a state's phase has not come yet, and is not overdue either.
   */
  public boolean awaitsReading(EngineState state, TickSample sample) {
    Phase phase = PhaseSchedule.of(drill, state.current()).phase();
    return Stream.concat(
            disk.needs(drill).stream(),
            drill.guards().stream()
                .filter(guard -> guard.then() != Guard.Action.WARN && guard.watches(phase))
                .map(guard -> guard.when().signal()))
        .anyMatch(key -> sample.unread().contains(key) && !sample.blind().contains(key));
  }

  public Decision step(EngineState state, TickSample sample, List<EngineCommand> commands) {
    GuardSet guards =
        new GuardSet(drill, PhaseSchedule.of(drill, state.current()).phase(), state.guards());
    return new EngineStep(drill, disk, state, guards, sample).next(commands);
  }
}
