package io.lagdrill.engine;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.engine.protocol.Order;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The engine's whole state, from which a run is resumed and its verdict is computed.
 *
 * @param phases the phases that have begun, of which the last is the current one
 * @param guards the state of each guard, in the order of the drill file
 * @param steering the changes that an operator has made with `ctl`
 * @param order the order in force
 * @param ramped the groups, and the load, whose cap in that order comes from a ramp or from disk
 *     protection
 * @param diskBlindSince when a reading that disk protection requires went stale, or null
 * @param throttled the seconds for which a guard has limited the drain
 * @param ending how the drill ended, or null while it runs
 */
public record EngineState(
    double elapsed,
    List<PhaseState> phases,
    List<GuardState> guards,
    OperatorOverrides steering,
    Order order,
    List<String> ramped,
    @Nullable Double diskBlindSince,
    double throttled,
    @Nullable DrillEnding ending) {
  public EngineState {
    // States that were stored in format 1 may lack this field.
    ramped = requireNonNullElse(ramped, List.of());
  }

  /** Returns this state with the given ending and with load and drain halted. */
  public EngineState ended(DrillEnding how) {
    return new EngineState(
        elapsed, phases, guards, steering, order.halted(), ramped, diskBlindSince, throttled, how);
  }

  public PhaseState current() {
    return phases.get(phases.size() - 1);
  }
}
