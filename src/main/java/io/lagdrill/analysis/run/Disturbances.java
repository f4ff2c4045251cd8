package io.lagdrill.analysis.run;

import io.lagdrill.journal.LockWait;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the faults, stalls and locks that got in a run's way, and the seconds that are free of
 * them.
 */
public final class Disturbances {
  private final RunView view;
  private final Map<String, List<UnexplainedStall>> stalls = new HashMap<>();
  private @Nullable List<FaultCost> faults;

  Disturbances(RunView view) {
    this.view = view;
  }

  /** Returns the effect of each injected fault that took effect. */
  public List<FaultCost> faults() {
    if (faults == null) {
      faults = FaultCost.of(view);
    }
    return faults;
  }

  public List<UnexplainedStall> stalls(String group) {
    return stalls.computeIfAbsent(group, _ -> UnexplainedStall.find(view, group));
  }

  /** Drops the rows that an injected fault affected. */
  public SeriesSlice withoutFaults(SeriesSlice rows) {
    for (FaultCost fault : faults()) {
      rows = rows.outside(fault.record().begun() + FaultCost.ONSET_SECONDS, fault.effectEnd());
    }
    return rows;
  }

  /** Keeps the rows that show a group's own speed, which no fault and no stall affected. */
  public SeriesSlice undisturbed(String group, SeriesSlice rows) {
    return withoutFaults(withoutUnexplainedStalls(group, rows.withoutStalls()));
  }

  SeriesSlice withoutUnexplainedStalls(String group, SeriesSlice rows) {
    for (UnexplainedStall stall : stalls(group)) {
      rows = rows.outside(stall.from(), stall.to());
    }
    return rows;
  }

  /** Returns the lock that a group was most often seen waiting for. */
  public Optional<LockWait> mainLock(String group) {
    List<LockWait> waits =
        view.stored().lockWaits().stream().filter(wait -> wait.group().equals(group)).toList();
    Comparator<LockWait> bySamples = Comparator.comparingLong(LockWait::samples);
    return waits.stream()
        .max(bySamples)
        .map(main ->
            waits.stream()
                .filter(wait ->
                    wait.table() != null
                        && wait.onRow() == main.onRow()
                        && Objects.equals(wait.holder(), main.holder()))
                .max(bySamples)
                .orElse(main));
  }
}
