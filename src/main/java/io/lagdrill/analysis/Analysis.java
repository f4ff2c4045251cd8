package io.lagdrill.analysis;

import io.lagdrill.drill.RiskId;
import io.lagdrill.journal.RunRecord;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everything that can be said of a run. It is a pure function of the run's record. */
public final class Analysis {
  /** Risks that limit what the verdict is worth, and so stand beside it. */
  private static final List<RiskId> CAVEATS =
      List.of(RiskId.WARM_CACHE, RiskId.WEAK_RIG, RiskId.CLIENT_BOUND);

  private final Facts facts;
  private final List<FaultCost> faults;
  private final Model model;
  private final Risks risks;
  private final List<Check> checks;
  private final Judge.Ruling ruling;
  private @Nullable Capacity capacity;

  private Analysis(RunRecord run) {
    facts = new Facts(run);
    faults = FaultCost.of(facts);
    model = new Model(facts, faults);
    risks = Risks.of(new Evidence(facts, model, faults, List.of()));
    Judge judge = new Judge(facts);
    List<Check> expected =
        facts.smoke() ? List.of() : new Expectations(facts, this::risksDuring).checks();
    checks = Stream.concat(judge.standing().stream(), expected.stream()).toList();
    ruling = judge.rule(expected);
  }

  private Risks risksDuring(List<String> phases) {
    return phases.isEmpty() ? risks : Risks.of(new Evidence(facts, model, faults, phases));
  }

  public static Analysis of(RunRecord run) {
    return new Analysis(run);
  }

  public Verdict verdict() {
    return ruling.verdict();
  }

  public String reason() {
    return ruling.reason();
  }

  public Facts facts() {
    return facts;
  }

  /** Each budget, the audit, and then the drill file's expectations. */
  public List<Check> checks() {
    return checks;
  }

  public Check audit() {
    return auditResult().checks().get(0);
  }

  public AuditResult auditResult() {
    return new AuditResult(facts.run());
  }

  public List<FaultCost> faults() {
    return faults;
  }

  public Model model() {
    return model;
  }

  /** Worked out when it is first asked for, because it takes many simulated recoveries. */
  public Capacity capacity() {
    if (capacity == null) {
      capacity = new Sizing(facts, model).capacity();
    }
    return capacity;
  }

  public Risks risks() {
    return risks;
  }

  public List<Risk> caveats() {
    return CAVEATS.stream().flatMap(id -> risks.find(id).stream()).toList();
  }
}
