package io.lagdrill.runtime.canary;

import io.lagdrill.core.signal.LatencyCounts;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Canary;
import io.lagdrill.journal.CanaryRow;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Turns the requests of one canary into readings and rows. A latency runs from when the request was
 * due, less any pause of lagdrill's own process.
 *
 * <p>Guards must not wait for a request that hangs, so a tick's readings count it by its age. A row
 * holds the requests that were due in one tick, and is complete only once all of them have ended.
 */
final class RequestLog {
  private final String name;
  private final Canary canary;
  private final double timeout;
  private final double limit;
  private final PauseLog pauses;
  private final Queue<CanaryRequest> sent = new ConcurrentLinkedQueue<>();
  private final Deque<Period> periods = new ArrayDeque<>();
  private long requests;
  private @Nullable String newError;

  /** The requests that were due in the tick that ends at a time. */
  private static final class Period {
    final double end;
    final List<CanaryRequest> open = new ArrayList<>();
    final Set<CanaryRequest> countedOverLimit = new HashSet<>();
    final LatencyCounts latencies = new LatencyCounts();
    long errors;

    Period(double end) {
      this.end = end;
    }
  }

  /** What the requests that were open during a tick have shown by its end. */
  private static final class Tick {
    final LatencyCounts latencies = new LatencyCounts();
    double earliestDue = Double.POSITIVE_INFINITY;
    long withinLimit;
    long overLimit;
  }

  RequestLog(String name, Canary canary, PauseLog pauses) {
    this.name = name;
    this.canary = canary;
    this.pauses = pauses;
    timeout = Seconds.of(canary.timeout());
    limit = canary.limit() == null ? Double.POSITIVE_INFINITY : Seconds.of(canary.limit());
  }

  /** Records a request that is being sent. Any thread may call this. */
  void add(CanaryRequest request) {
    sent.add(request);
  }

  /** Ends a tick, and returns its readings. */
  Map<String, Reading> tick(double elapsed) {
    double now = pauses.knownUntil();
    Period latest = new Period(elapsed);
    while (!sent.isEmpty() && sent.element().due <= now) {
      latest.open.add(sent.remove());
    }
    requests += latest.open.size();
    periods.add(latest);
    Tick tick = new Tick();
    periods.forEach(period -> period.open.removeIf(request -> measure(request, now, period, tick)));
    double from = Math.min(elapsed, tick.earliestDue);
    Map<String, Reading> readings = new HashMap<>();
    tick.latencies
        .p99()
        .ifPresent(p99 -> readings.put(Canary.signal(name), new Reading(p99, from, elapsed)));
    readings.put(
        Canary.requestsGauge(name),
        new Reading((double) (tick.withinLimit + tick.overLimit), from, elapsed));
    readings.put(Canary.overLimitGauge(name), new Reading((double) tick.overLimit, from, elapsed));
    return readings;
  }

  /** Adds a request to the tick, and returns whether it has ended. */
  private boolean measure(CanaryRequest request, double now, Period period, Tick tick) {
    if (runningSeconds(request, now) >= timeout) {
      request.timeOut(canary.timeout());
    }
    CanaryRequest.Outcome outcome = request.outcome.getNow(null);
    double until = outcome == null ? now : Math.min(now, outcome.at());
    double latency = runningSeconds(request, until);
    boolean ended = outcome != null && (outcome.at() <= now || latency >= timeout);
    // A client's own timeout also runs while the process is paused.
    boolean excused = pauses.secondsBetween(request.due, until) > timeout / 2 && latency < timeout;
    if (outcome != null && ended && outcome.error() != null && !excused) {
      latency = timeout;
      period.errors++;
      newError = outcome.error();
    }
    tick.latencies.add(latency);
    tick.earliestDue = Math.min(tick.earliestDue, request.due);
    if (latency > limit) {
      tick.overLimit += period.countedOverLimit.add(request) ? 1 : 0;
    } else if (ended) {
      tick.withinLimit++;
    }
    if (ended) {
      period.latencies.add(latency);
    }
    return ended;
  }

  private double runningSeconds(CanaryRequest request, double until) {
    return until - request.due - pauses.secondsBetween(request.due, until);
  }

  /** Removes and returns the rows whose requests have all ended. */
  List<CanaryRow> takeCompleteRows() {
    List<CanaryRow> rows = new ArrayList<>();
    while (!periods.isEmpty() && periods.element().open.isEmpty()) {
      Period period = periods.remove();
      if (period.latencies.requests() > 0) {
        rows.add(
            new CanaryRow(
                period.end,
                name,
                period.latencies.requests(),
                period.errors,
                period.latencies.text()));
      }
    }
    return rows;
  }

  /** Removes and returns all rows. A request that is still open counts by its age. */
  List<CanaryRow> takeAllRows() {
    double now = pauses.knownUntil();
    for (Period period : periods) {
      period.open.removeIf(request -> measure(request, now, period, new Tick()));
      period.open.forEach(request -> period.latencies.add(runningSeconds(request, now)));
      period.open.clear();
    }
    return takeCompleteRows();
  }

  /** Returns the latest error, if a request has failed since the last call. */
  Optional<String> takeError() {
    Optional<String> error = Optional.ofNullable(newError);
    newError = null;
    return error;
  }

  long requests() {
    return requests;
  }
}
