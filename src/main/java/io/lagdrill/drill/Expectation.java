package io.lagdrill.drill;

import io.lagdrill.core.unit.Dimension;
import java.util.List;
import java.util.Locale;

/** One entry of {@code expect}. A bare claim is short for {@code {that: CLAIM}}. */
public record Expectation(
    @Setting("The claim.") Claim that,
    @Setting("The phases it covers, by name or kind. Left out, all but warm-up.")
        List<String> during) {

  public boolean isOnRejected() {
    return that instanceof OfResult claim && claim.result() == Result.REJECTED;
  }

  /** A claim about the run, which keeps its text as it was typed. */
  public sealed interface Claim {
    String text();
  }

  /** A claim about a signal, such as {@code max(db.qps) <= 70%}. */
  public record OfSignal(String text, Statistic statistic, String signal, Threshold threshold)
      implements Claim {}

  /** A claim about a result, such as {@code rebalances <= 2}. */
  public record OfResult(String text, Result result, Threshold threshold) implements Claim {}

  /** A claim that a risk is not raised, such as {@code no_risk(hot_partition)}. */
  public record NoRisk(String text, RiskId risk) implements Claim {}

  /** The function that reduces a signal's samples to one number. */
  public enum Statistic {
    MAX,
    MIN,
    MEAN,
    P95
  }

  /** A figure of the whole run. {@code RECOVERY_TIME} is written {@code recovery.time}. */
  public enum Result {
    RECOVERY_TIME(Dimension.SECONDS),
    RECOVERY_RATE(Dimension.RATE),
    REBALANCES(Dimension.COUNT),
    BREAKER_OPENS(Dimension.COUNT),
    THROTTLED(Dimension.SECONDS),
    /** Its threshold may also be a share of all messages. */
    REJECTED(Dimension.COUNT);

    private final Dimension dimension;

    Result(Dimension dimension) {
      this.dimension = dimension;
    }

    public String key() {
      return name().toLowerCase(Locale.ROOT).replace('_', '.');
    }

    /** Returns whether only a drill with a recovery phase has this result. */
    public boolean needsRecovery() {
      return this == RECOVERY_TIME || this == RECOVERY_RATE;
    }

    public Dimension dimension() {
      return dimension;
    }
  }
}
