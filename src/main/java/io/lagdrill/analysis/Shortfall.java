package io.lagdrill.analysis;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.Phase;
import io.lagdrill.drill.Transactions;
import io.lagdrill.drill.Workload;
import io.lagdrill.engine.PhaseRecord;
import io.lagdrill.engine.Schedule;
import io.lagdrill.journal.Series;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Human;
import io.lagdrill.unit.Seconds;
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
record Shortfall(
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
  static List<Shortfall> notable(Facts facts) {
    return facts.phases().stream().flatMap(record -> of(facts, record).stream()).toList();
  }

  private static Optional<Shortfall> of(Facts facts, PhaseRecord record) {
    Schedule schedule = Schedule.of(facts.drill(), record);
    double due = due(schedule, record);
    double missing = due - record.produced();
    if (!Double.isFinite(due)
        || Math.max(Math.min(missing, (double) record.shortfall()), missing - inFlight(schedule))
            <= NOTABLE * due) {
      return Optional.empty();
    }
    Rows rows = facts.rows(record);
    boolean ordersKnown =
        rows.values(Series.ORDERED_LOAD).count() == rows.size() && rows.size() > 0;
    double unordered = ordersKnown ? Math.max(0, due - rows.sum(Series.ORDERED_LOAD)) : 0;
    Rows faulted = rows.where(row -> inFault(facts, facts.run().series().elapsed(row)));
    return Optional.of(
        new Shortfall(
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

  private static double due(Schedule schedule, PhaseRecord record) {
    if (record.recovery() != null) {
      return record.recovery().due();
    }
    // A backlog that ends at a lag stops sending when it has enough.
    return schedule.phase() instanceof Phase.Backlog backlog && backlog.until() != null
        ? record.produced() + record.shortfall()
        : schedule.due(record.clock(), record.fromRate());
  }

  /** What may be on its way to the brokers when a phase ends, with nothing amiss. */
  private static double inFlight(Schedule schedule) {
    Workload workload = schedule.drill().workload();
    Transactions transactions = workload.transactions();
    double seconds =
        1
            + Facts.number(workload.producer(), "linger.ms").orElse(0) / 1000
            + (transactions == null ? 0 : Seconds.of(transactions.interval()));
    return (Double.isFinite(schedule.finalRate()) ? seconds * schedule.finalRate() : 0)
        + workload.producers();
  }

  private static boolean inFault(Facts facts, double elapsed) {
    return facts.run().faults().stream()
        .filter(
            fault ->
                fault.failure() == null
                    && facts.drill().faults().get(fault.fault()).kind().mayStopBroker())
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
            Human.percent(missing / due),
            phase.name(),
            neverSent ? "never sent" : "never sent or not acknowledged in time",
            Human.count(missing),
            Human.count(due),
            cause);
  }
}
