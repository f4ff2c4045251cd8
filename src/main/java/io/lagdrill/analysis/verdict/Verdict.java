package io.lagdrill.analysis.verdict;

import java.util.Locale;

/** What a run came to. */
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
