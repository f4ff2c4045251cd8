package io.lagdrill.analysis.run;

import io.lagdrill.core.signal.SessionState;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.engine.protocol.GroupTally.Counter;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Where the time of a group's consumers went in some seconds. lagdrill times the work, the writes
 * and its own waits. Samples of Postgres's wait events divide the writes, so those parts are
 * estimates.
 *
 * @param shares each activity's share of the consumers' time; they add up to 1. An activity that
 *     the run did not measure is left out.
 */
public record TimeBreakdown(Map<Activity, Double> shares) {
  /** What a consumer spends its time on. */
  public enum Activity {
    WORK,
    LOCKS,
    WAL,
    READS,
    DATABASE_CPU,
    /**
     * The rest of a write: getting a connection, sending the rows, and other waits on the server.
     */
    OTHER_WRITING,
    /** It waits to retry a write. */
    RETRYING,
    /** A guard, a step or {@code max_rate} holds it. */
    CAPPED,
    /** A broker's quota holds it. */
    THROTTLED,
    /** It has a backlog and waits for the brokers to send it. */
    FETCHING,
    /** It has no backlog left, or no partition. */
    IDLE;

    public String key() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private static final Map<Activity, SessionState> SAMPLED =
      Map.of(
          Activity.LOCKS,
          SessionState.LOCKS,
          Activity.WAL,
          SessionState.WAL,
          Activity.READS,
          SessionState.READS,
          Activity.DATABASE_CPU,
          SessionState.CPU);

  /**
   * Returns the breakdown of a group's slowest recovery, unless the group is external or was never
   * behind.
   */
  public static Optional<TimeBreakdown> ofRecovery(RunView view, String group) {
    return view.slowest(group)
        .map(recovery -> view.disturbances().undisturbed(group, view.rows(recovery)))
        .filter(rows -> rows.size() > 0 && !view.drill().group(group).isExternal())
        .map(rows -> of(view, group, rows, view.consumers(group)));
  }

  public static TimeBreakdown of(RunView view, String group, SeriesSlice rows, int consumers) {
    Map<Activity, Double> seconds = new EnumMap<>(Activity.class);
    double writing = rows.count(Counter.WRITE_NANOS, group) / 1e9;
    double sampled =
        SAMPLED.values().stream().mapToDouble(state -> rows.sum(state.key(group))).sum();
    double scale = sampled > writing ? writing / sampled : 1;
    SAMPLED.forEach((activity, state) -> seconds.put(activity, scale * rows.sum(state.key(group))));
    seconds.put(Activity.OTHER_WRITING, Math.max(0, writing - sampled));
    seconds.put(Activity.WORK, rows.count(Counter.WORK_NANOS, group) / 1e9);
    seconds.put(Activity.RETRYING, rows.count(Counter.BACKOFF_NANOS, group) / 1e9);
    seconds.put(Activity.CAPPED, rows.count(Counter.PACED_NANOS, group) / 1e9);
    double counted = seconds.values().stream().mapToDouble(each -> each).sum();
    double total = Math.max(counted, rows.seconds() * consumers);
    double idle =
        Math.min(
            total - counted,
            rows.known(row -> rows.secondsOf(row) * idleConsumers(view, group, row, consumers))
                .sum());
    double throttled =
        Math.min(total - counted - idle, rows.count(Counter.THROTTLED_NANOS, group) / 1e9);
    seconds.put(Activity.IDLE, idle);
    seconds.put(Activity.THROTTLED, throttled);
    seconds.put(Activity.FETCHING, Math.max(0, total - counted - idle - throttled));
    if (rows.max(SessionState.CPU.key(group)).isEmpty()) {
      seconds.keySet().removeAll(SAMPLED.keySet());
    }
    if (!view.timedWaits(group)) {
      seconds.keySet().removeAll(Set.of(Activity.RETRYING, Activity.THROTTLED));
    }
    seconds.replaceAll((activity, each) -> total == 0 ? 0 : each / total);
    return new TimeBreakdown(seconds);
  }

  /** A consumer is idle once its lag is no more than the traffic of a second. */
  static int idleConsumers(RunView view, String group, int row, int consumers) {
    double arriving = view.value(Signal.LOAD_RATE.key(), row) / consumers;
    return view.lagsByConsumer(group, view.stored().series().elapsed(row))
        .map(lags ->
            Math.max(0, consumers - (int) lags.stream().filter(lag -> lag > arriving).count()))
        .orElse(0);
  }

  /** Returns the share of the time that went on any of some activities. */
  public double share(Activity... activities) {
    return Arrays.stream(activities)
        .mapToDouble(activity -> shares.getOrDefault(activity, 0.0))
        .sum();
  }

  public double writing() {
    return share(
        Activity.LOCKS,
        Activity.WAL,
        Activity.READS,
        Activity.DATABASE_CPU,
        Activity.OTHER_WRITING);
  }
}
