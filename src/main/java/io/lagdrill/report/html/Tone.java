package io.lagdrill.report.html;

import io.lagdrill.analysis.verdict.Verdict;

/** The colour of something on a page. The text must always convey the same without it. */
public enum Tone {
  PLAIN,
  MUTED,
  GOOD,
  WARN,
  BAD;

  public static Tone of(Verdict verdict) {
    return switch (verdict) {
      case PASS -> GOOD;
      case FAIL, ABORTED -> BAD;
      case INCONCLUSIVE, INTERRUPTED -> WARN;
    };
  }
}
