package io.lagdrill.engine;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.engine.protocol.Order;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the engine remembers, and so all that `resume` needs and the verdict stands on.
 *
 * @param phases those begun so far; the last is the current one
 * @param guards one for each guard of the drill
 * @param order the one in force
 * @param ramped the groups, and the load, whose cap in that order is a ramp's or disk protection's
 * @param diskBlindSince when disk protection lost a reading that it needs
 * @param throttled seconds for which a guard has held the drain back
 * @param ending null while the drill goes on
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
    // Format 1 has no ramps.
    ramped = requireNonNullElse(ramped, List.of());
  }

  /** The same state, ended and with everything halted. */
  public EngineState ended(DrillEnding how) {
    return new EngineState(
        elapsed, phases, guards, steering, order.halted(), ramped, diskBlindSince, throttled, how);
  }

  public PhaseState current() {
    return phases.get(phases.size() - 1);
  }
}
