package io.lagdrill.analysis.verdict;

import org.jspecify.annotations.Nullable;

/**
 * One thing that was expected, against what was seen.
 *
 * @param observed in base units; null if unknown, or if it is no number
 * @param seen the same for people, with the reason where the result is no pass
 * @param result a pass, a fail or inconclusive
 * @param skipped whether the drill never set out to check it; that leaves the verdict as it is
 */
public record Check(
    String expect, @Nullable Double observed, String seen, Verdict result, boolean skipped) {

  static Check of(String expect, @Nullable Double observed, String seen, boolean holds) {
    return new Check(expect, observed, seen, holds ? Verdict.PASS : Verdict.FAIL, false);
  }

  static Check open(String expect, String why) {
    return new Check(expect, null, why, Verdict.INCONCLUSIVE, false);
  }

  static Check skipped(String expect, String why) {
    return new Check(expect, null, why, Verdict.INCONCLUSIVE, true);
  }

  public boolean isOpen() {
    return result == Verdict.INCONCLUSIVE && !skipped;
  }

  /** The word for its result. */
  public String key() {
    return skipped ? "skipped" : result.key();
  }
}
