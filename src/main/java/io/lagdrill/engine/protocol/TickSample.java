package io.lagdrill.engine.protocol;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.signal.Reading;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the engine learns at one tick.
 *
 * @param seconds since the sample before; the time that a run was down is not part of it
 * @param unread signals that have a source, but no current reading from it
 * @param blind those of them whose source has been quiet for longer than its {@code max_age}
 * @param faulted whether a fault was in force
 */
public record TickSample(
    double elapsed,
    double seconds,
    Map<String, Reading> readings,
    Set<String> unread,
    Set<String> blind,
    LoadSample load,
    Map<String, GroupSample> groups,
    boolean faulted) {

  /**
   * The load.
   *
   * @param acknowledged in this tick
   * @param shortfall in this tick
   * @param sent in all
   * @param settledBeforeLag sends, in all, that were over before the lags were read
   */
  public record LoadSample(long acknowledged, long shortfall, long sent, long settledBeforeLag) {}

  /**
   * One group.
   *
   * @param drained in this tick
   * @param inflow messages that reached its topics in this tick
   * @param formed whether every member has joined and no partition is moving
   * @param tripped whether its breaker was open in this tick
   * @param paced whether its consumers waited for its cap in this tick
   * @param lastCommit when it last took a message, on the drill's clock
   */
  public record GroupSample(
      @Nullable Long lag,
      long drained,
      long inflow,
      boolean formed,
      boolean tripped,
      boolean paced,
      double lastCommit) {}

  public GroupSample group(String name) {
    return requireNonNull(groups.get(name), name);
  }

  /** The value of a signal or a gauge, if it has a reading. */
  public Optional<Double> value(String key) {
    return Optional.ofNullable(readings.get(key)).map(Reading::value);
  }

  /** A count of this tick as a rate. */
  public double perSecond(long count) {
    return seconds > 0 ? count / seconds : 0;
  }
}
