package io.lagdrill.analysis.verdict;

import java.util.Locale;

/** The result of a run, of a comparison or of one check. */
public enum Verdict {
  PASS,
  FAIL,
  INCONCLUSIVE,
  ABORTED,
  INTERRUPTED;

  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
