package io.lagdrill.engine;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.Phase;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The progress of one consumer group through a recovery phase.
 *
 * @param startLag its lag when the recovery began, or the first lag that was known after that
 * @param startedCaughtUp whether that lag would already have counted as caught up
 * @param joiningSeconds the seconds for which the group was still forming
 * @param rampingSeconds the seconds for which a ramp or disk protection limited its rate
 * @param lagUnknownSeconds the seconds for which its lag was unknown since it was last seen to be
 *     behind
 * @param sustained what it drained at full speed, from when it had formed and ramped up until it
 *     stepped down or caught up
 * @param steps the steps that it has taken, of which the last is in force
 * @param seconds the time from the start of the phase until it caught up, or null until then
 */
public record GroupRecovery(
    @Nullable Long startLag,
    long peakLag,
    boolean startedCaughtUp,
    double joiningSeconds,
    double rampingSeconds,
    double lagUnknownSeconds,
    ThroughputWindow sustained,
    PeakRateEstimate peak,
    List<TakenStep> steps,
    LowLagHistory caughtUpWindow,
    @Nullable Double seconds) {
  /** Creates the state at the start of a recovery. {@code lag} is null if it is not known yet. */
  static GroupRecovery begin(@Nullable Long lag, double allowance) {
    return new GroupRecovery(
        lag,
        requireNonNullElse(lag, 0L),
        lag != null && lag <= allowance,
        0,
        0,
        0,
        ThroughputWindow.NONE,
        PeakRateEstimate.UNKNOWN,
        List.of(),
        LowLagHistory.NONE,
        null);
  }

  /**
   * A step down in speed that the group has taken.
   *
   * @param index the step's position among the phase's steps
   * @param cap the rate cap when the step began
   */
  public record TakenStep(int index, double elapsed, long lag, double cap) {}

  public boolean caughtUp() {
    return seconds != null;
  }

  /** Returns the position of the step in force, if there is one. */
  public OptionalInt step() {
    return steps.isEmpty() || caughtUp() || peak.rate() == null
        ? OptionalInt.empty()
        : OptionalInt.of(steps.getLast().index());
  }

  /** Returns the rate cap of the step in force, which is infinite if there is none. */
  double cap(Phase.Recovery phase, double inflow) {
    Double rate = peak.rate();
    return step().isEmpty() || rate == null
        ? Double.POSITIVE_INFINITY
        : cap(phase.steps().get(step().getAsInt()), rate, inflow);
  }

  /**
   * Returns {@code inflow + speed * (peak - inflow)}. A step scales only the rate at which lag
   * shrinks, so its cap is never below live traffic. A group whose peak does not exceed live
   * traffic is not capped.
   */
  static double cap(Phase.Step step, double peak, double inflow) {
    return peak <= inflow
        ? Double.POSITIVE_INFINITY
        : inflow + step.speed().value() * (peak - inflow);
  }
}
