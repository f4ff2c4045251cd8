package io.lagdrill.analysis;

import io.lagdrill.analysis.capacity.CapacityCalculator;
import io.lagdrill.analysis.capacity.CapacityEstimate;
import io.lagdrill.analysis.capacity.RecoveryModel;
import io.lagdrill.analysis.capacity.SafeRate;
import io.lagdrill.analysis.risk.Risk;
import io.lagdrill.analysis.risk.RiskAssessment;
import io.lagdrill.analysis.run.FaultCharge;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.verdict.AuditResult;
import io.lagdrill.analysis.verdict.Check;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.analysis.verdict.VerdictEvaluator;
import io.lagdrill.analysis.verdict.VerdictReason;
import io.lagdrill.drill.RiskId;
import io.lagdrill.journal.StoredRun;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The verdict, checks, risks and capacity of a run, computed from its stored files alone. */
public final class Analysis {
  /** These risks limit how far the verdict applies to production, so reports show them with it. */
  private static final List<RiskId> CAVEATS =
      List.of(RiskId.WARM_CACHE, RiskId.WEAK_RIG, RiskId.CLIENT_BOUND);

  private final RunView view;

  private final RecoveryModel model;
  private final RiskAssessment risks;
  private final List<Check> checks;
  private final VerdictEvaluator.Result result;
  private @Nullable CapacityEstimate capacity;

  private Analysis(StoredRun run) {
    view = new RunView(run);
    model = new RecoveryModel(view, new AuditResult(run).groupsWithoutUsableRate());
    risks = RiskAssessment.of(view, model, List.of());
    VerdictEvaluator evaluator = new VerdictEvaluator(view, this::risksDuring);
    checks = evaluator.checks();
    result = evaluator.evaluate();
  }

  private RiskAssessment risksDuring(List<String> phases) {
    return phases.isEmpty() ? risks : RiskAssessment.of(view, model, phases);
  }

  public static Analysis of(StoredRun run) {
    return new Analysis(run);
  }

  public Verdict verdict() {
    return result.verdict();
  }

  /** Returns the one reason that decided the verdict. */
  public VerdictReason cause() {
    return result.cause();
  }

  /** Returns what else a reader of the verdict must know, such as rejected messages. */
  public List<VerdictReason> notes() {
    return result.notes();
  }

  public RunView view() {
    return view;
  }

  /** Returns the checks of each budget, of the audit and of the expectations, in that order. */
  public List<Check> checks() {
    return checks;
  }

  public Check audit() {
    return auditResult().overall();
  }

  public AuditResult auditResult() {
    return new AuditResult(view.stored());
  }

  /** Returns what each fault cost, in the order in which they began. */
  public List<FaultCharge> faults() {
    return FaultCharge.of(view);
  }

  public RecoveryModel model() {
    return model;
  }

  /** Computes the capacity on first use, because that takes many simulated recoveries. */
  public CapacityEstimate capacity() {
    if (capacity == null) {
      capacity = new CapacityCalculator(view, model).capacity();
    }
    return capacity;
  }

  /** Returns the answer of a search for the safe rate, if the run is one and found it. */
  public Optional<SafeRate> safeRate() {
    return SafeRate.of(view);
  }

  public RiskAssessment risks() {
    return risks;
  }

  public List<Risk> caveats() {
    return CAVEATS.stream().flatMap(id -> risks.find(id).stream()).toList();
  }
}
