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
import java.util.stream.Collectors;

/** What the search for risks looks at, and what it has found so far. */
public final class RiskCollector {
  private static final int MOST_CASES = 3;

  final RunView view;
  final RecoveryModel model;

  /** The seconds outside warm-up that no fault touched: what the drill broke is no risk. */
  final SeriesSlice calm;

  /** The same with the seconds that faults touched. */
  final SeriesSlice measured;

  private final List<String> during;

  private final List<FaultCost> faults;
  private final Map<RiskId, List<Risk>> raised = new EnumMap<>(RiskId.class);
  private final Map<RiskId, String> unchecked = new EnumMap<>(RiskId.class);

  /** Of some phases, by name or kind; with none named, of all but warm-up. */
  public RiskCollector(
      RunView view, RecoveryModel model, List<FaultCost> faults, List<String> during) {
    this.during = during;
    this.view = view;
    this.model = model;
    this.faults = faults;
    measured = view.during(during);
    calm = FaultCost.without(faults, view, measured);
  }

  long rebalances(String group) {
    return during.isEmpty() ? view.rebalances(group) : view.rebalances(group, view.phases(during));
  }

  SeriesSlice recovering(String group) {
    return FaultCost.without(faults, view, view.recovering(group));
  }

  void raise(RiskId id, Risk.Severity severity, String title, String evidence, String advice) {
    raised
        .computeIfAbsent(id, none -> new ArrayList<>())
        .add(new Risk(id, severity, title, evidence, advice));
  }

  /** Notes that a risk cannot be ruled out. It may still be raised on other evidence. */
  void lacks(RiskId id, String what) {
    unchecked.putIfAbsent(id, what);
  }

  /** Whether a signal was read; if not, the risk is noted as unchecked. */
  boolean reads(RiskId id, Signal signal) {
    boolean read = calm.max(signal.key()).isPresent();
    if (!read) {
      lacks(id, "no reading of " + signal.key());
    }
    return read;
  }

  /** High for what made a group miss its budget. */
  Risk.Severity weight(String group) {
    return view.recoveries(group).stream().anyMatch(RecoveryResult::missed)
        ? Risk.Severity.HIGH
        : Risk.Severity.MEDIUM;
  }

  RiskAssessment risks() {
    unchecked.keySet().removeAll(raised.keySet());
    return new RiskAssessment(
        raised.values().stream()
            .map(RiskCollector::merged)
            .sorted(Comparator.comparing(Risk::severity))
            .toList(),
        unchecked);
  }

  /** One risk for all the groups or topics that show it, with the advice for the worst. */
  private static Risk merged(List<Risk> cases) {
    List<Risk> sorted = cases.stream().sorted(Comparator.comparing(Risk::severity)).toList();
    Risk worst = sorted.get(0);
    String evidence =
        sorted.stream().limit(MOST_CASES).map(Risk::evidence).collect(Collectors.joining("; "));
    String more = cases.size() > MOST_CASES ? "; and " + (cases.size() - MOST_CASES) + " more" : "";
    return new Risk(worst.id(), worst.severity(), worst.title(), evidence + more, worst.advice());
  }
}
