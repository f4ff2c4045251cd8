package io.lagdrill.analysis.capacity;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Whether a pipeline gets through a backlog without losing data and within its budget.
 *
 * @param survives the answer, or null if the range spans both or something could not be checked
 * @param limitedBy the limit that is broken, or that the slow end of the range breaks
 * @param loss the limit at which data is lost, if that happens anywhere in the range
 * @param lossIsCertain whether it happens in all of the range
 * @param messagesLost what retention is expected to delete unread, or NaN if retention is unknown
 * @param retention the topic that loses the most, if one does at any point of the range
 * @param disk the backlog that fills the brokers' disks
 * @param unchecked why a limit could not be checked, for each that could not
 */
public record Survival(
    @Nullable Boolean survives,
    @Nullable Limit limitedBy,
    @Nullable Limit loss,
    boolean lossIsCertain,
    double messagesLost,
    Assumption.@Nullable Retention retention,
    CapacityFigure disk,
    List<Assumption.MissingData> unchecked) {
  /** What a backlog can run into. */
  public enum Limit {
    RETENTION,
    DISK,
    BUDGET;

    public String key() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
