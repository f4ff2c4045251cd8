package io.lagdrill.analysis;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** Runs in the order they began, the latest of which is judged against the one before it. */
public final class Trend {
  /** Recovery times come from samples a second apart. */
  private static final double LEAST_SECONDS = 1;

  private final List<Analysis> runs;
  private final double tolerance;
  private final Likeness likeness;
  private final List<Measure> measures;

  /** Of two runs or more. */
  public Trend(Collection<Analysis> runs, double tolerance) {
    this.runs =
        runs.stream()
            .sorted(Comparator.comparingLong(run -> run.facts().run().header().startedMillis()))
            .toList();
    this.tolerance = tolerance;
    likeness = Likeness.of(previous().facts(), latest().facts());
    measures =
        Measure.of(
                this.runs.stream()
                    .flatMap(run -> run.facts().groups().stream())
                    .distinct()
                    .toList())
            .stream()
            .filter(measure -> runs.stream().anyMatch(run -> measure.in(run).isPresent()))
            .toList();
  }

  public List<Analysis> runs() {
    return runs;
  }

  public Analysis latest() {
    return runs.get(runs.size() - 1);
  }

  public Analysis previous() {
    return runs.get(runs.size() - 2);
  }

  public double tolerance() {
    return tolerance;
  }

  public Likeness likeness() {
    return likeness;
  }

  /** Those that any of the runs has. */
  public List<Measure> measures() {
    return measures;
  }

  /** As a share of what the run before had. */
  public OptionalDouble change(Measure measure) {
    double change = measure.in(latest()).orElse(Double.NaN) / measure.in(previous()).orElse(0) - 1;
    return Double.isFinite(change) ? OptionalDouble.of(change) : OptionalDouble.empty();
  }

  private boolean judged(Measure measure) {
    return likeness.allows(measure.kind()) && change(measure).isPresent();
  }

  public boolean regressed(Measure measure) {
    if (!judged(measure)) {
      return false;
    }
    double change = change(measure).orElseThrow();
    return measure.kind() == Measure.Kind.SPEED
        ? change < -tolerance
        : change > tolerance && change * measure.in(previous()).orElseThrow() > LEAST_SECONDS;
  }

  /** Each in a phrase. An audit finding is one however unlike the runs are. */
  public List<String> regressions() {
    List<String> found = new ArrayList<>();
    Verdict verdict = latest().verdict();
    if (latest().audit().result() == Verdict.FAIL) {
      found.add("the audit found " + latest().audit().seen());
    } else if ((verdict == Verdict.FAIL || verdict == Verdict.ABORTED)
        && previous().verdict() == Verdict.PASS
        && likeness.noExcuse()) {
      found.add("the verdict went from pass to " + verdict.key() + " (" + latest().reason() + ")");
    }
    for (String group : likeness.noExcuse() ? latest().facts().groups() : List.<String>of()) {
      if (previous().facts().slowest(group).filter(Recovery::caughtUp).isPresent()
          && latest()
              .facts()
              .slowest(group)
              .filter(now -> now.missed() && !now.caughtUp())
              .isPresent()) {
        found.add(group + " no longer catches up");
      }
    }
    for (Measure measure : measures) {
      if (regressed(measure)) {
        found.add(
            "%s went from %s to %s"
                .formatted(
                    measure.label(),
                    measure.unit().format(measure.in(previous()).orElseThrow()),
                    measure.unit().format(measure.in(latest()).orElseThrow())));
      }
    }
    return found;
  }

  /** Why the latest run is not known to have done the same work as the one before it, if so. */
  public Optional<String> auditDoubt() {
    if (latest().audit().isOpen() || previous().audit().isOpen()) {
      return Optional.of(
          (latest().audit().isOpen() ? "the latest run" : "the run before it") + " has no audit");
    }
    AuditResult before = previous().auditResult();
    AuditResult now = latest().auditResult();
    return latest().facts().groups().stream()
        .filter(previous().facts().groups()::contains)
        .filter(group -> before.checked(group) != now.checked(group))
        .map(
            group ->
                "what the audit checked for %s went from %s to %s"
                    .formatted(group, before.checked(group).key(), now.checked(group).key()))
        .findFirst()
        .or(now::tooManyRejections);
  }

  /**
   * Fail for a regression; inconclusive when nothing could be judged, a harder drill went worse, or
   * the audits differ in what they show.
   */
  public Verdict verdict() {
    if (!regressions().isEmpty()) {
      return Verdict.FAIL;
    }
    boolean lostItsPass =
        previous().verdict() == Verdict.PASS && latest().verdict() != Verdict.PASS;
    return !lostItsPass && auditDoubt().isEmpty() && measures.stream().anyMatch(this::judged)
        ? Verdict.PASS
        : Verdict.INCONCLUSIVE;
  }
}
