package io.lagdrill.analysis.verdict;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.HumanFormat;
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
 * The load that one phase called for and the brokers did not get.
 *
 * @param due messages that the drill file's rates called for
 * @param missing those of them that were not acknowledged in the phase
 * @param withheld the part of those that a guard held back
 * @param heldForDisk the part that disk protection held back, which is no excuse: the drill did not
 *     ask for it
 * @param inFaults the part that was missed while a fault of the drill had a broker down
 */
record LoadShortfall(
    Phase phase,
    double due,
    double missing,
    double withheld,
    double heldForDisk,
    double inFaults,
    boolean neverSent) {
  private static final double NOTABLE = 0.1;

  /** Producers need a while to find a broker that has come back. */
  private static final double RECONNECTING_SECONDS = 10;

  /** Of the phases that missed over a tenth of their load. */
  static List<LoadShortfall> notable(RunView view) {
    return view.phases().stream().flatMap(record -> of(view, record).stream()).toList();
  }

  private static Optional<LoadShortfall> of(RunView view, PhaseState record) {
    PhaseSchedule schedule = PhaseSchedule.of(view.drill(), record);
    double due = due(schedule, record);
    double missing = due - record.produced();
    if (!Double.isFinite(due)
        || Math.max(Math.min(missing, (double) record.shortfall()), missing - inFlight(schedule))
            <= NOTABLE * due) {
      return Optional.empty();
    }
    SeriesSlice rows = view.rows(record);
    boolean ordersKnown =
        rows.values(TimeSeries.ORDERED_LOAD).count() == rows.size() && rows.size() > 0;
    double unordered = ordersKnown ? Math.max(0, due - rows.sum(TimeSeries.ORDERED_LOAD)) : 0;
    SeriesSlice faulted = rows.where(row -> inFault(view, view.stored().series().elapsed(row)));
    return Optional.of(
        new LoadShortfall(
            schedule.phase(),
            due,
            missing,
            Math.max(0, unordered - record.heldForDisk()),
            record.heldForDisk(),
            Math.max(
                0,
                faulted.seconds() * due / Math.max(1, record.clock())
                    - faulted.sum(Signal.LOAD_RATE.key())),
            record.shortfall() + unordered >= (1 - NOTABLE) * missing));
  }

  private static double due(PhaseSchedule schedule, PhaseState record) {
    if (record.recovery() != null) {
      return record.recovery().due();
    }
    // A backlog that ends at a lag stops sending when it has enough.
    return schedule.phase() instanceof Phase.Backlog backlog && backlog.until() != null
        ? record.produced() + record.shortfall()
        : schedule.due(record.clock(), record.fromRate());
  }

  /** What may be on its way to the brokers when a phase ends, with nothing amiss. */
  private static double inFlight(PhaseSchedule schedule) {
    Workload workload = schedule.drill().workload();
    TransactionSpec transactions = workload.transactions();
    double seconds =
        1
            + RunView.number(workload.producer(), "linger.ms").orElse(0) / 1000
            + (transactions == null ? 0 : Seconds.of(transactions.interval()));
    return (Double.isFinite(schedule.finalRate()) ? seconds * schedule.finalRate() : 0)
        + workload.producers();
  }

  private static boolean inFault(RunView view, double elapsed) {
    return view.stored().faults().stream()
        .filter(
            fault ->
                fault.failure() == null
                    && view.drill().faults().get(fault.fault()).kind().mayStopBroker())
        .anyMatch(
            fault ->
                elapsed > fault.begun()
                    && elapsed
                        <= requireNonNullElse(fault.undone(), elapsed) + RECONNECTING_SECONDS);
  }

  /** Whether over a tenth is missing that neither a guard nor a fault accounts for. */
  boolean unexplained() {
    return missing - withheld - inFaults > NOTABLE * due;
  }

  String text() {
    String cause = "";
    if (!unexplained() && withheld + inFaults > missing / 2) {
      cause =
          withheld >= inFaults
              ? ", because a guard held it back"
              : ", because of a fault of the drill";
    } else if (heldForDisk > missing / 2) {
      cause = ", because disk protection held it back";
    }
    return "%s of the load of %s was %s (%s of %s messages)%s"
        .formatted(
            HumanFormat.percent(missing / due),
            phase.name(),
            neverSent ? "never sent" : "never sent or not acknowledged in time",
            HumanFormat.count(missing),
            HumanFormat.count(due),
            cause);
  }
}
