package io.lagdrill.analysis.run;

import io.lagdrill.core.signal.LatencyCounts;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Canary;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.journal.CanaryRow;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * What one canary saw. The latencies are 99th percentiles in seconds, and empty without requests.
 *
 * @param recovery the latency over all recoveries together
 * @param worstWindow the highest latency over any 10 s of a recovery
 * @param errors the requests of the whole run that failed or timed out
 * @param recoveryErrors those of them that were due during a recovery
 */
public record CanaryResult(
    String name,
    Canary canary,
    OptionalDouble baseline,
    OptionalDouble recovery,
    OptionalDouble worstWindow,
    long requests,
    long errors,
    long recoveryErrors) {

  /** A latency counts as much higher when it has risen by both of these. */
  private static final double HARM_FACTOR = 3;

  private static final double HARM_SECONDS = 0.005;

  /** Returns each canary's result for the recoveries among some phases. */
  public static List<CanaryResult> during(RunView view, List<PhaseState> phases) {
    return all(view, HarmPeriods.of(view, phases));
  }

  static List<CanaryResult> all(RunView view, HarmPeriods periods) {
    return view.drill().canaries().keySet().stream().map(name -> of(view, name, periods)).toList();
  }

  private static CanaryResult of(RunView view, String name, HarmPeriods periods) {
    List<CanaryRow> rows = rows(view, name);
    LatencyCounts recovery = new LatencyCounts();
    DoubleStream.Builder windows = DoubleStream.builder();
    long recoveryErrors = 0;
    for (HarmPeriods.Period period : periods.draining()) {
      Deque<LatencyCounts> seconds = new ArrayDeque<>();
      LatencyCounts window = new LatencyCounts();
      for (CanaryRow row : within(rows, period)) {
        if (seconds.size() == Canary.WINDOW_SECONDS) {
          window.removeAll(seconds.remove());
        }
        LatencyCounts second = row.latencies();
        seconds.add(second);
        window.addAll(second);
        recovery.addAll(second);
        recoveryErrors += row.errors();
        if (seconds.size() == Canary.WINDOW_SECONDS) {
          // A window that is one request short must allow as many slow ones as any other.
          window.p99(view.drill().canary(name).windowRequests()).ifPresent(windows);
        }
      }
      if (seconds.size() < Canary.WINDOW_SECONDS) {
        window.p99().ifPresent(windows);
      }
    }
    return new CanaryResult(
        name,
        view.drill().canary(name),
        p99(rows, periods.baseline()),
        recovery.p99(),
        windows.build().max(),
        rows.stream().mapToLong(CanaryRow::requests).sum(),
        rows.stream().mapToLong(CanaryRow::errors).sum(),
        recoveryErrors);
  }

  /** Returns the 99th percentile of the canary's requests that were due in each of some periods. */
  public List<OptionalDouble> p99(RunView view, List<HarmPeriods.Period> periods) {
    List<CanaryRow> rows = rows(view, name);
    return periods.stream().map(period -> p99(rows, period)).toList();
  }

  private static List<CanaryRow> rows(RunView view, String name) {
    return view.stored().canaries().stream().filter(row -> row.canary().equals(name)).toList();
  }

  private static OptionalDouble p99(List<CanaryRow> rows, HarmPeriods.Period period) {
    LatencyCounts all = new LatencyCounts();
    within(rows, period).forEach(row -> all.addAll(row.latencies()));
    return all.p99();
  }

  private static List<CanaryRow> within(List<CanaryRow> rows, HarmPeriods.Period period) {
    return rows.stream().filter(row -> period.covers(row.elapsed())).toList();
  }

  /** Returns the limit in seconds, if the canary has one. */
  public OptionalDouble limit() {
    Duration limit = canary.limit();
    return limit == null ? OptionalDouble.empty() : OptionalDouble.of(Seconds.of(limit));
  }

  /**
   * Returns whether the limit held in every recovery, or null without a limit or without requests.
   */
  public @Nullable Boolean withinLimit() {
    if (limit().isEmpty() || worstWindow.isEmpty()) {
      return null;
    }
    return !brokeLimit();
  }

  public boolean brokeLimit() {
    return isOverLimit(worstWindow);
  }

  public boolean isOverLimit(OptionalDouble latency) {
    return latency.orElse(0) > limit().orElse(Double.POSITIVE_INFINITY);
  }

  /** Returns whether the recoveries made the canary much slower than its baseline. */
  public boolean slowedDown() {
    return baseline.isPresent() && isMuchHigher(recovery.orElse(0), baseline.getAsDouble());
  }

  /** Returns whether a latency is above another by more than a percentile varies by chance. */
  public static boolean isMuchHigher(double seconds, double before) {
    return seconds >= HARM_FACTOR * before && seconds - before >= HARM_SECONDS;
  }
}
