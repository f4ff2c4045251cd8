package io.lagdrill.analysis.verdict;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.TransactionSpec;
import io.lagdrill.drill.Workload;
import io.lagdrill.engine.PhaseSchedule;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.journal.TimeSeries;
import java.util.List;
import java.util.Optional;

/**
 * The load that one phase called for and the brokers did not get. All figures are in messages.
 *
 * @param due what the drill file's rates called for
 * @param missing the part of {@code due} that was not acknowledged during the phase
 * @param heldByGuard the part of {@code missing} that a guard held back
 * @param heldForDisk the part that disk protection held back. It does not excuse a shortfall,
 *     because the drill file did not ask for it.
 * @param missedInFaults the part that was missed while a fault had a broker down
 * @param neverSent whether nearly all of the missing messages were never handed to a producer
 */
public record LoadShortfall(
    Phase phase,
    double due,
    double missing,
    double heldByGuard,
    double heldForDisk,
    double missedInFaults,
    boolean neverSent) {
  /** What accounts for most of a shortfall. */
  public enum Cause {
    GUARD,
    FAULT,
    DISK_PROTECTION,
    UNKNOWN
  }

  private static final double TOLERATED_SHARE = 0.1;

  /** Producers need a while to find a broker that has come back. */
  private static final double RECONNECTING_SECONDS = 10;

  /** Returns the shortfalls of the phases that missed over a tenth of their load. */
  static List<LoadShortfall> notable(RunView view) {
    return view.phases().stream().flatMap(state -> of(view, state).stream()).toList();
  }

  private static Optional<LoadShortfall> of(RunView view, PhaseState state) {
    PhaseSchedule schedule = PhaseSchedule.of(view.drill(), state);
    double due = due(schedule, state);
    double missing = due - state.produced();
    if (!Double.isFinite(due)
        || Math.max(Math.min(missing, (double) state.shortfall()), missing - inFlight(schedule))
            <= TOLERATED_SHARE * due) {
      return Optional.empty();
    }
    SeriesSlice rows = view.rows(state);
    boolean ordersKnown =
        rows.values(TimeSeries.ORDERED_LOAD).count() == rows.size() && rows.size() > 0;
    double unordered = ordersKnown ? Math.max(0, due - rows.sum(TimeSeries.ORDERED_LOAD)) : 0;
    SeriesSlice faulted = rows.where(row -> inFault(view, view.stored().series().elapsed(row)));
    return Optional.of(
        new LoadShortfall(
            schedule.phase(),
            due,
            missing,
            Math.max(0, unordered - state.heldForDisk()),
            state.heldForDisk(),
            Math.max(
                0,
                faulted.seconds() * due / Math.max(1, state.clock())
                    - faulted.sum(Signal.LOAD_RATE.key())),
            state.shortfall() + unordered >= (1 - TOLERATED_SHARE) * missing));
  }

  private static double due(PhaseSchedule schedule, PhaseState state) {
    if (state.recovery() != null) {
      return state.recovery().scheduledMessages();
    }
    // A backlog that ends at a lag stops sending when it has enough.
    return schedule.phase() instanceof Phase.Backlog backlog && backlog.until() != null
        ? state.produced() + state.shortfall()
        : schedule.messagesDue(state.clock(), state.fromRate());
  }

  /** Returns how many messages may normally be unacknowledged when a phase ends. */
  private static double inFlight(PhaseSchedule schedule) {
    Workload workload = schedule.drill().workload();
    TransactionSpec transactions = workload.transactions();
    double seconds =
        1
            + RunView.numericSetting(workload.producer(), "linger.ms").orElse(0) / 1000
            + (transactions == null ? 0 : Seconds.of(transactions.interval()));
    return (Double.isFinite(schedule.finalRate()) ? seconds * schedule.finalRate() : 0)
        + workload.producers();
  }

  private static boolean inFault(RunView view, double elapsed) {
    return view.stored().faults().stream()
        .filter(fault ->
            fault.failure() == null
                && view.drill().faults().get(fault.fault()).kind().mayStopBroker())
        .anyMatch(fault ->
            elapsed > fault.begun()
                && elapsed <= requireNonNullElse(fault.undone(), elapsed) + RECONNECTING_SECONDS);
  }

  /** Returns whether over a tenth is missing that neither a guard nor a fault accounts for. */
  boolean unexplained() {
    return missing - heldByGuard - missedInFaults > TOLERATED_SHARE * due;
  }

  public double share() {
    return missing / due;
  }

  public Cause cause() {
    if (!unexplained() && heldByGuard + missedInFaults > missing / 2) {
      return heldByGuard >= missedInFaults ? Cause.GUARD : Cause.FAULT;
    }
    return heldForDisk > missing / 2 ? Cause.DISK_PROTECTION : Cause.UNKNOWN;
  }
}
