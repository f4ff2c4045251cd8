package io.lagdrill.analysis;

import io.lagdrill.analysis.capacity.CapacityCalculator;
import io.lagdrill.analysis.capacity.CapacityEstimate;
import io.lagdrill.analysis.capacity.RecoveryModel;
import io.lagdrill.analysis.risk.Risk;
import io.lagdrill.analysis.risk.RiskAssessment;
import io.lagdrill.analysis.risk.RiskCollector;
import io.lagdrill.analysis.run.FaultCost;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.verdict.AuditResult;
import io.lagdrill.analysis.verdict.Check;
import io.lagdrill.analysis.verdict.ExpectationChecker;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.analysis.verdict.VerdictEvaluator;
import io.lagdrill.drill.RiskId;
import io.lagdrill.journal.StoredRun;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everything that can be said of a run. It is a pure function of the run's record. */
public final class Analysis {
  /** Risks that limit what the verdict is worth, and so stand beside it. */
  private static final List<RiskId> CAVEATS =
      List.of(RiskId.WARM_CACHE, RiskId.WEAK_RIG, RiskId.CLIENT_BOUND);

  private final RunView view;
  private final List<FaultCost> faults;
  private final RecoveryModel model;
  private final RiskAssessment risks;
  private final List<Check> checks;
  private final VerdictEvaluator.Ruling ruling;
  private @Nullable CapacityEstimate capacity;

  private Analysis(StoredRun run) {
    view = new RunView(run);
    faults = FaultCost.of(view);
    model = new RecoveryModel(view, faults);
    risks = RiskAssessment.of(new RiskCollector(view, model, faults, List.of()));
    VerdictEvaluator evaluator = new VerdictEvaluator(view);
    List<Check> expected =
        view.smoke() ? List.of() : new ExpectationChecker(view, this::risksDuring).checks();
    checks = Stream.concat(evaluator.standing().stream(), expected.stream()).toList();
    ruling = evaluator.rule(expected);
  }

  private RiskAssessment risksDuring(List<String> phases) {
    return phases.isEmpty()
        ? risks
        : RiskAssessment.of(new RiskCollector(view, model, faults, phases));
  }

  public static Analysis of(StoredRun run) {
    return new Analysis(run);
  }

  public Verdict verdict() {
    return ruling.verdict();
  }

  public String reason() {
    return ruling.reason();
  }

  public RunView view() {
    return view;
  }

  /** Each budget, the audit, and then the drill file's expectations. */
  public List<Check> checks() {
    return checks;
  }

  public Check audit() {
    return auditResult().checks().get(0);
  }

  public AuditResult auditResult() {
    return new AuditResult(view.stored());
  }

  public List<FaultCost> faults() {
    return faults;
  }

  public RecoveryModel model() {
    return model;
  }

  /** Worked out when it is first asked for, because it takes many simulated recoveries. */
  public CapacityEstimate capacity() {
    if (capacity == null) {
      capacity = new CapacityCalculator(view, model).capacity();
    }
    return capacity;
  }

  public RiskAssessment risks() {
    return risks;
  }

  public List<Risk> caveats() {
    return CAVEATS.stream().flatMap(id -> risks.find(id).stream()).toList();
  }
}
