package io.lagdrill.journal.format;

import io.lagdrill.engine.DrillEnding;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.GuardState;
import io.lagdrill.engine.OperatorOverrides;
import io.lagdrill.engine.PhaseState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Converts the engine's state to and from its stored form. Both directions take the phases of the
 * previous state in the same file, and those that have not changed since then are not stored again.
 */
public final class StateMapper {
  private static final EnumWords<DrillEnding.Kind> ENDINGS =
      new EnumWords<>(
          "drill ending",
          DrillEnding.Kind.values(),
          kind ->
              switch (kind) {
                case FINISHED -> "FINISHED";
                case TIMED_OUT -> "TIMED_OUT";
                case ABORTED -> "ABORTED";
                case INTERRUPTED -> "INTERRUPTED";
                case BROKEN -> "BROKEN";
              });

  private static final GuardState IDLE_GUARD = new GuardState(null, null, false, null, null);

  private StateMapper() {}

  public static StoredState toStored(EngineState state, List<PhaseState> previous) {
    List<PhaseState> phases = state.phases();
    int unchanged = 0;
    while (unchanged < Math.min(phases.size(), previous.size())
        && phases.get(unchanged).equals(previous.get(unchanged))) {
      unchanged++;
    }
    DrillEnding ending = state.ending();
    return new StoredState(
        state.elapsed(),
        unchanged,
        phases.stream().skip(unchanged).map(PhaseMapper::toStored).toList(),
        state.guards().size(),
        null,
        OverridesMapper.toStored(state.overrides()),
        OrderMapper.toStored(state.order()),
        state.throttledSeconds(),
        state.search() == null ? null : SearchMapper.toStored(state.search()),
        ending == null
            ? null
            : new StoredState.Ending(ENDINGS.word(ending.kind()), ending.reason()));
  }

  /** Rebuilds a state in which every guard is idle and nothing is being ramped. */
  public static EngineState fromStored(StoredState state, List<PhaseState> previous) {
    if (state.unchangedPhases() < 0 || state.unchangedPhases() > previous.size()) {
      throw new IllegalArgumentException(
          "the state continues from %d earlier phases, but %d are recorded"
              .formatted(state.unchangedPhases(), previous.size()));
    }
    List<PhaseState> phases = new ArrayList<>(previous.subList(0, state.unchangedPhases()));
    state.phases().forEach(phase -> phases.add(PhaseMapper.fromStored(phase)));
    List<Object> legacyGuards = state.legacyGuards();
    OperatorOverrides overrides = OverridesMapper.fromStored(state.overrides());
    StoredState.Ending ending = state.ending();
    return new EngineState(
        state.elapsed(),
        List.copyOf(phases),
        Collections.nCopies(
            legacyGuards == null ? state.guardCount() : legacyGuards.size(), IDLE_GUARD),
        overrides,
        OrderMapper.fromStored(state.order(), overrides),
        List.of(),
        null,
        state.throttled(),
        state.search() == null ? null : SearchMapper.fromStored(state.search(), state.elapsed()),
        ending == null ? null : new DrillEnding(ENDINGS.constant(ending.kind()), ending.reason()));
  }
}
