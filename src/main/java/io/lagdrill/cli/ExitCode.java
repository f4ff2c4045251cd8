package io.lagdrill.cli;

import io.lagdrill.analysis.verdict.Verdict;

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

  static ExitCode of(Verdict verdict) {
    return switch (verdict) {
      case PASS -> PASS;
      case FAIL -> FAIL;
      case ABORTED -> ABORTED;
      case INCONCLUSIVE -> INCONCLUSIVE;
      // With no signal to give its own code, only lagdrill's failure interrupts a run.
      case INTERRUPTED -> BROKEN;
    };
  }
}
