package io.lagdrill.analysis.risk;

import io.lagdrill.analysis.capacity.DrainFit;
import io.lagdrill.analysis.capacity.RecoveryModel;
import io.lagdrill.analysis.run.CanaryResult;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.RiskId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Gives the risk checks the rows that they examine, and collects what they find. */
final class RiskCollector {
  /** These risks are about the drill's servers, and say nothing about what limits the pipeline. */
  private static final Set<RiskId> OF_THE_RIG =
      Set.of(RiskId.WARM_CACHE, RiskId.WEAK_RIG, RiskId.HOST_LIMITS);

  private record Case(Risk.Severity severity, RiskEvidence evidence) {}

  final RecoveryModel model;

  /** These are the rows of the examined phases. */
  final SeriesSlice allRows;

  /** These rows leave out what faults affected, because what the drill broke is not a risk. */
  final SeriesSlice faultFreeRows;

  private final RunView view;
  private final List<String> during;

  private final Map<RiskId, List<Case>> raised = new EnumMap<>(RiskId.class);
  private final Map<RiskId, MissingEvidence> unchecked = new EnumMap<>(RiskId.class);

  RiskCollector(RunView view, RecoveryModel model, List<String> during) {
    this.during = during;
    this.view = view;
    this.model = model;

    allRows = view.during(during);
    faultFreeRows = view.disturbances().withoutFaults(allRows);
  }

  long rebalances(String group) {
    return during.isEmpty() ? view.rebalances(group) : view.rebalances(group, view.phases(during));
  }

  /** Returns what the canaries saw in the recoveries among the examined phases. */
  List<CanaryResult> canaries() {
    return during.isEmpty()
        ? view.harm().canaries()
        : CanaryResult.during(view, view.phases(during));
  }

  SeriesSlice recovering(String group) {
    return view.disturbances().undisturbed(group, view.recovering(group));
  }

  /** Returns a group's fitted drain, if its recovery is among the examined phases. */
  Optional<DrainFit> fit(String group) {
    return model
        .fit(group)
        .filter(fit -> view.phases(during).contains(fit.recovery().phaseState()));
  }

  /** Returns the examined seconds in which a group was behind, or all of them if there are none. */
  SeriesSlice busiestRows(String group) {
    List<RecoveryResult> recoveries = view.recoveries(group);
    SeriesSlice behind =
        faultFreeRows.where(row ->
            recoveries.stream().anyMatch(one -> one.covers(view.stored().series().elapsed(row))));
    return behind.size() > 0 ? behind : faultFreeRows;
  }

  void raise(RiskId id, Risk.Severity severity, RiskEvidence evidence) {
    raised.computeIfAbsent(id, none -> new ArrayList<>()).add(new Case(severity, evidence));
  }

  /** Notes that a risk cannot be ruled out. It may still be raised on other evidence. */
  void lacks(RiskId id, MissingEvidence.Kind kind, String subject) {
    unchecked.putIfAbsent(id, new MissingEvidence(kind, subject));
  }

  void lacks(RiskId id, MissingEvidence.Kind kind) {
    lacks(id, kind, "");
  }

  /** Returns whether a signal was read, and notes the risk as unchecked if it was not. */
  boolean requireSignal(RiskId id, Signal signal) {
    boolean read = faultFreeRows.max(signal.key()).isPresent();
    if (!read) {
      lacks(id, MissingEvidence.Kind.SIGNAL, signal.key());
    }
    return read;
  }

  /** Returns the severity of a risk that slows a group, which is high if it missed a budget. */
  Risk.Severity severityFor(String group) {
    return view.recoveries(group).stream().anyMatch(RecoveryResult::missed)
        ? Risk.Severity.HIGH
        : Risk.Severity.MEDIUM;
  }

  RiskAssessment assessment() {
    unchecked.keySet().removeAll(raised.keySet());
    return new RiskAssessment(
        raised.entrySet().stream()
            .map(entry -> merge(entry.getKey(), entry.getValue()))
            .sorted(
                Comparator.comparing((Risk risk) -> OF_THE_RIG.contains(risk.id()))
                    .thenComparing(Risk::severity)
                    .thenComparing(risk -> !isAboutLimit(risk.id())))
            .toList(),
        unchecked);
  }

  private boolean isAboutLimit(RiskId id) {
    return view.slowest()
        .flatMap(slowest -> model.bottleneck(slowest.group()))
        .map(bottleneck ->
            switch (bottleneck) {
              case DATABASE -> id == RiskId.DATABASE_BOUND;
              case TABLE_SIZE -> id == RiskId.SLOWS_WITH_SIZE;
              case LOCKS, DEADLOCKS -> id == RiskId.LOCK_CONTENTION;
              case BROKER_DISK -> id == RiskId.DISK_BOUND;
              case QUOTA -> id == RiskId.BROKER_QUOTA;
              case FETCH -> id == RiskId.FETCH_STARVED;
              case CLIENT -> id == RiskId.CLIENT_BOUND;
              case HOT_PARTITION -> id == RiskId.HOT_PARTITION;
              case APPLICATION, WORK, PARTITIONS, GUARD, MAX_RATE -> false;
            })
        .orElse(false);
  }

  private static Risk merge(RiskId id, List<Case> cases) {
    List<Case> sorted = cases.stream().sorted(Comparator.comparing(Case::severity)).toList();
    return new Risk(id, sorted.getFirst().severity(), sorted.stream().map(Case::evidence).toList());
  }
}
