package io.lagdrill.analysis.capacity;

import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.SeriesSlice;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.engine.protocol.GroupTally.Counter;
import java.util.ArrayList;
import java.util.List;

/**
 * What a message cost a group in each part of a drain, against the rows that it had stored by then.
 * The cost is the consumers' time in work and writes. If they wait most of the time for something
 * that lagdrill does not time, it is the time on the clock.
 */
record MessageCosts(List<Point> points) {
  /** Neighbouring seconds are alike, so a long drain is judged by this many blocks of them. */
  private static final int MAX_POINTS = 12;

  /** One block of seconds, with the rows that were stored in its middle. */
  record Point(double rows, double messages, double seconds) {
    double cost() {
      return seconds / messages;
    }
  }

  /** A straight line through the costs. The slope is the cost that each stored row adds. */
  record Line(double slope, double slopeError, double scatter) {}

  static MessageCosts of(
      RunView view, String group, SeriesSlice rows, WarmUp warmUp, boolean byClock) {
    List<Point> points = new ArrayList<>();
    int blocks = Math.min(MAX_POINTS, rows.size());
    double messages = 0;
    double seconds = 0;
    for (int block = 0; block < blocks; block++) {
      SeriesSlice part =
          rows.range(block * rows.size() / blocks, (block + 1) * rows.size() / blocks);
      double warm = part.known(warmUp::factor).average().orElseThrow();
      messages += part.sum(Signal.DRAIN_RATE.key(group));
      seconds +=
          byClock
              ? part.seconds() * warm
              : (part.count(Counter.WORK_NANOS, group)
                      + part.count(Counter.WRITE_NANOS, group) * warm)
                  / 1e9;
      // A block without a commit is joined to the next.
      if (messages > 0) {
        points.add(
            new Point(storedRows(view, group, part.end()) - messages / 2, messages, seconds));
        messages = 0;
        seconds = 0;
      }
    }
    return new MessageCosts(points);
  }

  /** Returns the rows that a group had stored at a time, including those that it began with. */
  static double storedRows(RunView view, String group, double elapsed) {
    return view.sink(group).prefill()
        + view.rows().between(0, elapsed).sum(Signal.DRAIN_RATE.key(group));
  }

  double meanCost() {
    return points.stream().mapToDouble(Point::seconds).sum() / messages();
  }

  double meanRows() {
    return points.stream().mapToDouble(point -> point.rows() * point.messages()).sum() / messages();
  }

  private double messages() {
    return points.stream().mapToDouble(Point::messages).sum();
  }

  /**
   * Fits a line by least squares. Its scatter is the standard error of the mean cost, as a share of
   * that. With under three points the errors are infinite.
   */
  Line line() {
    int count = points.size();
    if (count < 3 || !(meanCost() > 0)) {
      return new Line(0, Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY);
    }
    double meanRows = points.stream().mapToDouble(Point::rows).average().orElseThrow();
    double meanCost = points.stream().mapToDouble(Point::cost).average().orElseThrow();
    double squares =
        points.stream().mapToDouble(point -> Math.pow(point.rows() - meanRows, 2)).sum();
    double slope =
        points.stream()
                .mapToDouble(point -> (point.rows() - meanRows) * (point.cost() - meanCost))
                .sum()
            / squares;
    double variance =
        points.stream()
                .mapToDouble(point ->
                    Math.pow(point.cost() - meanCost - slope * (point.rows() - meanRows), 2))
                .sum()
            / (count - 2);
    return new Line(slope, Math.sqrt(variance / squares), Math.sqrt(variance / count) / meanCost);
  }
}
