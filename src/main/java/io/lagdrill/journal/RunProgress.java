package io.lagdrill.journal;

import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.Tally;
import java.util.Map;

/**
 * How far the run has got.
 *
 * @param tallies of each start of each process that did load and drain, by a name for people
 * @param rebalances by group: after it first formed, other than those that the drill ordered
 */
public record RunProgress(
    EngineState state, Map<String, Tally> tallies, Map<String, Integer> rebalances) {

  public Tally total() {
    return Tally.sum(tallies.values());
  }
}
