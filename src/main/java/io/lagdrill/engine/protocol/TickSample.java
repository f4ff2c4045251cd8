package io.lagdrill.engine.protocol;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.signal.Reading;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The measurements that the engine receives at one tick.
 *
 * @param elapsed the time on the drill's clock, in seconds
 * @param seconds the time since the previous sample, without any time for which the run was down
 * @param missing the signals that have a source but no current reading
 * @param stale the unread signals whose source has been silent for longer than its {@code max_age}
 * @param faultActive whether an injected fault was in force
 */
public record TickSample(
    double elapsed,
    double seconds,
    Map<String, Reading> readings,
    Set<String> missing,
    Set<String> stale,
    LoadSample load,
    Map<String, GroupSample> groups,
    boolean faultActive) {

  /**
   * The producers' part of a sample.
   *
   * @param acknowledged the messages that were acknowledged in this tick
   * @param shortfall the messages that were scheduled but not sent in this tick
   * @param sent the messages sent since the run began
   * @param settledBeforeLag how many of those sends had completed before the lags were read
   */
  public record LoadSample(long acknowledged, long shortfall, long sent, long settledBeforeLag) {}

  /**
   * One consumer group's part of a sample.
   *
   * @param lag its lag in messages, or null if that is unknown
   * @param drained the messages that it drained in this tick
   * @param inflow the messages that reached its topics in this tick
   * @param formed whether every member has joined and no rebalance is in progress
   * @param breakerTripped whether its circuit breaker was open, or a write failed, in this tick
   * @param waitedForCap whether its consumers waited for its rate cap in this tick
   * @param lastCommit when its sink last accepted a message, on the drill's clock
   */
  public record GroupSample(
      @Nullable Long lag,
      long drained,
      long inflow,
      boolean formed,
      boolean breakerTripped,
      boolean waitedForCap,
      double lastCommit) {}

  public GroupSample group(String name) {
    return requireNonNull(groups.get(name), name);
  }

  /** Returns the value of a signal or a gauge, if it has a reading. */
  public Optional<Double> value(String key) {
    return Optional.ofNullable(readings.get(key)).map(Reading::value);
  }

  /** Converts a count for this tick into a rate. */
  public double perSecond(long count) {
    return seconds > 0 ? count / seconds : 0;
  }
}
