package io.lagdrill.engine;

import io.lagdrill.drill.Phase;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * One group's way through a recovery.
 *
 * @param startLag its lag when the recovery began, or the first one known after that
 * @param startedInside whether that lag would already have counted as caught up
 * @param joining seconds for which it was not yet formed
 * @param ramping seconds for which a ramp, or disk protection, set its pace
 * @param unseen seconds for which its lag was unknown since it was last seen to be behind
 * @param sustained what it drained once formed and ramped up, until it stepped down or caught up
 * @param steps those it has taken, in order; the last is in force
 * @param seconds from the start of the phase until it caught up; null until then
 */
public record GroupRecovery(
    @Nullable Long startLag,
    long peakLag,
    boolean startedInside,
    double joining,
    double ramping,
    double unseen,
    ThroughputWindow sustained,
    PeakRateEstimate peak,
    List<TakenStep> steps,
    CaughtUpWindow calm,
    @Nullable Double seconds) {
  static final GroupRecovery NEW =
      new GroupRecovery(
          null,
          0,
          false,
          0,
          0,
          0,
          ThroughputWindow.NONE,
          PeakRateEstimate.UNKNOWN,
          List.of(),
          CaughtUpWindow.NONE,
          null);

  /**
   * A step that began.
   *
   * @param index its position among the phase's steps
   * @param cap messages a second when it began
   */
  public record TakenStep(int index, double elapsed, long lag, double cap) {}

  public boolean caughtUp() {
    return seconds != null;
  }

  /** The position of the step in force. */
  public OptionalInt step() {
    return steps.isEmpty() || caughtUp() || peak.rate() == null
        ? OptionalInt.empty()
        : OptionalInt.of(steps.get(steps.size() - 1).index());
  }

  /** The cap of the step in force: never under live traffic, and none if the peak is. */
  double cap(Phase.Recovery phase, double inflow) {
    Double rate = peak.rate();
    return step().isEmpty() || rate == null
        ? Double.POSITIVE_INFINITY
        : cap(phase.steps().get(step().getAsInt()), rate, inflow);
  }

  static double cap(Phase.Step step, double peak, double inflow) {
    return peak <= inflow
        ? Double.POSITIVE_INFINITY
        : inflow + step.speed().value() * (peak - inflow);
  }
}
