package io.lagdrill.journal;

import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.journal.format.StateMapper;
import io.lagdrill.journal.format.StoredProgress;
import io.lagdrill.journal.format.StoredState;
import io.lagdrill.journal.format.StoredTally;
import io.lagdrill.journal.format.TallyMapper;
import java.util.List;
import java.util.Map;

/**
 * How far the run has got. When it is read from a run directory, it has only what {@link
 * StoredState} and {@link StoredTally} keep.
 *
 * @param tallies one for each start of each process that produced and drained, by its display name
 * @param rebalances each group's rebalances since it first formed, without those that the drill
 *     ordered
 */
public record RunProgress(
    EngineState state, Map<String, Tally> tallies, Map<String, Integer> rebalances) {

  public Tally total() {
    return Tally.sum(tallies.values());
  }

  StoredProgress toStored() {
    return new StoredProgress(
        StateMapper.toStored(state, List.of()), TallyMapper.toStored(tallies), rebalances);
  }

  static RunProgress fromStored(StoredProgress progress) {
    return new RunProgress(
        StateMapper.fromStored(progress.state(), List.of()),
        TallyMapper.fromStored(progress.tallies()),
        progress.rebalances());
  }
}
