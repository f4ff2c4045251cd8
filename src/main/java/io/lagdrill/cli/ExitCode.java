package io.lagdrill.cli;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.capacity.Survival;
import io.lagdrill.analysis.verdict.Verdict;
import io.lagdrill.engine.DrillEnding;

/** The exit codes that scripts rely on. */
enum ExitCode {
  PASS(0),
  FAIL(1),
  NOT_STARTED(2),
  ABORTED(3),
  INCONCLUSIVE(4),
  BROKEN(5);

  final int code;

  ExitCode(int code) {
    this.code = code;
  }

  /**
   * Returns the code of the verdict, unless lagdrill itself failed. Even then, a failed drill gives
   * FAIL.
   */
  static ExitCode ofRun(Analysis analysis) {
    boolean broken =
        analysis
            .view()
            .ending()
            .map(ending -> ending.kind() == DrillEnding.Kind.BROKEN)
            .orElse(true);
    boolean faultInForce = !analysis.view().stored().faultsToUndo().isEmpty();
    Verdict verdict = analysis.verdict();
    return (broken && verdict != Verdict.FAIL) || (faultInForce && verdict == Verdict.PASS)
        ? BROKEN
        : of(verdict);
  }

  static ExitCode of(Survival survival) {
    Boolean survives = survival.survives();
    return survives == null ? INCONCLUSIVE : survives ? PASS : FAIL;
  }

  static ExitCode of(Verdict verdict) {
    return switch (verdict) {
      case PASS -> PASS;
      case FAIL -> FAIL;
      case ABORTED -> ABORTED;
      case INCONCLUSIVE -> INCONCLUSIVE;
      // A signal has an exit code of its own, so here only lagdrill's failure can be the cause.
      case INTERRUPTED -> BROKEN;
    };
  }
}
