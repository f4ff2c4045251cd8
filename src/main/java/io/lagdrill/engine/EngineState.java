package io.lagdrill.engine;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.engine.protocol.Order;
import io.lagdrill.engine.search.SearchState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The engine's whole state, from which a run is resumed and its verdict is computed.
 *
 * @param phases the phases that have begun, of which the last is the current one
 * @param guards the state of each guard, in the order of the drill file
 * @param overrides the changes that an operator has made with `ctl`
 * @param order the order in force
 * @param rampLimited the groups, and the load, whose cap in that order comes from a ramp or from
 *     disk protection
 * @param diskStaleSince when a reading that disk protection requires went stale, or null
 * @param throttledSeconds the seconds for which a guard has limited the drain
 * @param search the progress of a search for the safe rate, or null unless one has begun
 * @param ending how the drill ended, or null while it runs
 */
public record EngineState(
    double elapsed,
    List<PhaseState> phases,
    List<GuardState> guards,
    OperatorOverrides overrides,
    Order order,
    List<String> rampLimited,
    @Nullable Double diskStaleSince,
    double throttledSeconds,
    @Nullable SearchState search,
    @Nullable DrillEnding ending) {
  public EngineState {
    // States that were stored in format 1 may lack this field.
    rampLimited = requireNonNullElse(rampLimited, List.of());
  }

  /** Returns this state with the given ending and with load and drain halted. */
  public EngineState ended(DrillEnding how) {
    return new EngineState(
        elapsed,
        phases,
        guards,
        overrides,
        order.halted(),
        rampLimited,
        diskStaleSince,
        throttledSeconds,
        search,
        how);
  }

  public PhaseState current() {
    return phases.getLast();
  }
}
