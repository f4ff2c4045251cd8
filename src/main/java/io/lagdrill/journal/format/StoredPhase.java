package io.lagdrill.journal.format;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The measurements of one phase. Times are in seconds, and rates in messages per second. */
record StoredPhase(
    int index,
    double start,
    double end,
    double clock,
    double waited,
    double ramping,
    double fromRate,
    long produced,
    long shortfall,
    double heldForDisk,
    long peakLag,
    String outcome,
    @Nullable Recovery recovery) {

  /** The measurements that only a recovery phase has. */
  record Recovery(
      Map<String, Group> groups,
      Window together,
      boolean degraded,
      @Nullable String disturbedBy,
      double due) {}

  /** The recovery of one consumer group. */
  record Group(
      @Nullable Long startLag,
      long peakLag,
      boolean startedInside,
      double joining,
      double ramping,
      double unseen,
      Window sustained,
      Peak peak,
      List<Step> steps,
      @JsonProperty("calm") CaughtUp caughtUp,
      @Nullable Double seconds) {}

  /** The messages that were drained over some time. */
  record Window(double seconds, long messages) {}

  /** The estimate of a group's peak drain rate. */
  record Peak(@Nullable Double rate, Window window, boolean held, @Nullable Double free) {}

  /** A step down in speed that a group has taken. */
  record Step(int index, double elapsed, long lag, double cap) {}

  /** The latest lags of a group that is within its allowance. */
  record CaughtUp(@Nullable Double since, List<Long> lags) {}
}
