package io.lagdrill.analysis.risk;

import io.lagdrill.analysis.capacity.RecoveryModel;
import io.lagdrill.analysis.run.FaultCost;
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

/** Gives the risk checks the rows that they examine, and collects what they find. */
final class RiskCollector {
  private record Case(Risk.Severity severity, RiskEvidence evidence) {}

  final RecoveryModel model;

  /** These are the rows of the examined phases. */
  final SeriesSlice allRows;

  /** These rows leave out what faults affected, because what the drill broke is not a risk. */
  final SeriesSlice faultFreeRows;

  private final RunView view;
  private final List<String> during;
  private final List<FaultCost> faults;
  private final Map<RiskId, List<Case>> raised = new EnumMap<>(RiskId.class);
  private final Map<RiskId, MissingEvidence> unchecked = new EnumMap<>(RiskId.class);

  RiskCollector(RunView view, RecoveryModel model, List<FaultCost> faults, List<String> during) {
    this.during = during;
    this.view = view;
    this.model = model;
    this.faults = faults;
    allRows = view.during(during);
    faultFreeRows = FaultCost.without(faults, view, allRows);
  }

  long rebalances(String group) {
    return during.isEmpty() ? view.rebalances(group) : view.rebalances(group, view.phases(during));
  }

  SeriesSlice recovering(String group) {
    return FaultCost.without(faults, view, view.recovering(group));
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
            .sorted(Comparator.comparing(Risk::severity))
            .toList(),
        unchecked);
  }

  private static Risk merge(RiskId id, List<Case> cases) {
    List<Case> sorted = cases.stream().sorted(Comparator.comparing(Case::severity)).toList();
    return new Risk(id, sorted.get(0).severity(), sorted.stream().map(Case::evidence).toList());
  }
}
