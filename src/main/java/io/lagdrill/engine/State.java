package io.lagdrill.engine;

import io.lagdrill.protocol.Order;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the engine remembers, and so all that `resume` needs and the verdict stands on.
 *
 * @param phases those begun so far; the last is the current one
 * @param guards one for each guard of the drill
 * @param order the one in force
 * @param throttled seconds for which a guard has held the drain back
 * @param ending null while the drill goes on
 */
public record State(
    double elapsed,
    List<PhaseRecord> phases,
    List<Watch> guards,
    Steering steering,
    Order order,
    double throttled,
    @Nullable Ending ending) {

  public PhaseRecord current() {
    return phases.get(phases.size() - 1);
  }
}
