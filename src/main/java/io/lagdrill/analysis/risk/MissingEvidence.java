package io.lagdrill.analysis.risk;

/**
 * Says why a risk could be neither raised nor ruled out.
 *
 * @param subject the signal or group that the kind refers to, or empty if it needs none
 */
public record MissingEvidence(Kind kind, String subject) {
  /** What the run lacks. */
  public enum Kind {
    SIGNAL,
    RECOVERY,
    GROUP_WRITES,
    GROUP_MESSAGES,
    GROUP_RATE,
    GROUP_ASSIGNMENT,
    ENOUGH_MESSAGES,
    LEADERS,
    BATCHES,
    OPEN_FILES_LIMIT,
    RETENTION,
    AUDIT,
    CANARY,
    ENVIRONMENT
  }
}
