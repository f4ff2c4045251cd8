package io.lagdrill.analysis.run;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.signal.Signal;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Predicate;

/**
 * The share of a run's losses that falls on one fault. A second that several faults affected is
 * divided among those in force in it, or among them all if each had been undone.
 *
 * @param delays the seconds by which it delayed each recovery; one that cannot be told is left out
 * @param recoverySeconds the longest of those delays, or empty if it hit a recovery and none can be
 *     told
 * @param loadNotSent the messages that fell due and were never sent
 */
public record FaultCharge(
    FaultCost cost,
    Map<RecoveryResult, Double> delays,
    OptionalDouble recoverySeconds,
    long loadNotSent) {
  /** Returns a charge for each fault, in the order in which they began. */
  public static List<FaultCharge> of(RunView view) {
    if (view.disturbances().faults().isEmpty()) {
      return List.of();
    }
    Map<RecoveryResult, Optional<RecoveryDelay>> delays = new LinkedHashMap<>();
    view.recoveries().forEach(recovery -> delays.put(recovery, RecoveryDelay.of(view, recovery)));
    return view.disturbances().faults().stream().map(cost -> of(view, cost, delays)).toList();
  }

  /**
   * Orders charges from the longest delay to the shortest, and then by the load that was not sent.
   */
  public static Comparator<FaultCharge> worstFirst() {
    return Comparator.comparingDouble((FaultCharge charge) -> charge.recoverySeconds.orElse(0))
        .thenComparingLong(FaultCharge::loadNotSent)
        .reversed();
  }

  private static FaultCharge of(
      RunView view, FaultCost cost, Map<RecoveryResult, Optional<RecoveryDelay>> all) {
    SeriesSlice rows =
        view.rows().between(cost.record().begun() + FaultCost.ONSET_SECONDS, cost.effectEnd());
    Map<RecoveryResult, Double> delays = new LinkedHashMap<>();
    boolean known = true;
    for (Map.Entry<RecoveryResult, Optional<RecoveryDelay>> entry : all.entrySet()) {
      RecoveryResult recovery = entry.getKey();
      if (hits(cost, recovery.group())
          && rows.indices().anyMatch(row -> recovery.covers(view.stored().series().elapsed(row)))) {
        RecoveryDelay delay = entry.getValue().orElse(null);
        known &= delay != null;
        if (delay != null) {
          Predicate<FaultCost> sharing = other -> hits(other, recovery.group());
          delays.put(
              recovery,
              Math.max(
                  0,
                  rows.known(row -> delay.secondsOf(row) * shareOf(view, cost, row, sharing))
                      .sum()));
        }
      }
    }
    Predicate<FaultCost> stopsLoad = other -> other.kind().mayStopBroker();
    double notSent =
        !stopsLoad.test(cost)
            ? 0
            : rows.known(row ->
                    view.value(Signal.LOAD_SHORTFALL.key(), row)
                        * rows.secondsOf(row)
                        * shareOf(view, cost, row, stopsLoad))
                .sum();
    OptionalDouble longest = delays.values().stream().mapToDouble(seconds -> seconds).max();
    return new FaultCharge(
        cost, delays, known ? OptionalDouble.of(longest.orElse(0)) : longest, Math.round(notSent));
  }

  private static boolean hits(FaultCost cost, String group) {
    String target = cost.record().target();
    return target == null || cost.kind().hitsBroker() || target.equals(group);
  }

  private static double shareOf(
      RunView view, FaultCost cost, int row, Predicate<FaultCost> eligible) {
    double end = view.stored().series().elapsed(row);
    List<FaultCost> affecting =
        view.disturbances().faults().stream()
            .filter(eligible)
            .filter(other ->
                end > other.record().begun() + FaultCost.ONSET_SECONDS
                    && end <= other.effectEnd() + 0.001)
            .toList();
    List<FaultCost> inForce =
        affecting.stream()
            .filter(other -> end - 1 < requireNonNullElse(other.record().undone(), end))
            .toList();
    List<FaultCost> sharing = inForce.isEmpty() ? affecting : inForce;
    return sharing.contains(cost) ? 1.0 / sharing.size() : 0;
  }
}
