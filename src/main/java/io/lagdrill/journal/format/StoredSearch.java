package io.lagdrill.journal.format;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The steps and the result of a search for the safe rate. A resume begins with a rest, so the hold
 * in progress is not stored.
 */
record StoredSearch(List<Step> steps, @Nullable Result result) {

  /** One rate that was held. */
  record Step(
      String kind,
      double level,
      double from,
      double to,
      Map<String, Double> caps,
      Map<String, Double> rates,
      @Nullable String brokenBy,
      boolean sudden,
      Map<String, Double> slowRequests,
      @Nullable Ceiling ceiling,
      boolean checkpoint) {}

  /** The level at which a guard is expected to come close to aborting the drill. */
  record Ceiling(double level, String guard) {}

  /** How the search ended. */
  record Result(String outcome, @Nullable String limitedBy, @Nullable Double highLevel) {}
}
