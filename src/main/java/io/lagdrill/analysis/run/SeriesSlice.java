package io.lagdrill.analysis.run;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.engine.ThroughputWindow;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.journal.TimeSeries;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** A selection of rows of a run's time series, with statistics that ignore unknown readings. */
public final class SeriesSlice {
  private static final int ROWS_AFTER_A_STALL = 3;

  private final TimeSeries series;
  private final int[] rows;

  private SeriesSlice(TimeSeries series, int[] rows) {
    this.series = series;
    this.rows = rows;
  }

  public static SeriesSlice of(TimeSeries series) {
    return new SeriesSlice(series, IntStream.range(0, series.size()).toArray());
  }

  public SeriesSlice where(IntPredicate keep) {
    return new SeriesSlice(series, indices().filter(keep).toArray());
  }

  /**
   * Keeps the rows that end in (from, to]. The margin allows for times stored to the millisecond.
   */
  public SeriesSlice between(double from, double to) {
    int first = countUntil(from);
    return range(first, Math.max(first, countUntil(to)));
  }

  /** Returns how many rows end by a time. The rows are in order of time. */
  private int countUntil(double elapsed) {
    int low = 0;
    int high = rows.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (series.elapsed(rows[middle]) <= elapsed + 0.001) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Drops the rows that end in (from, to]. */
  public SeriesSlice outside(double from, double to) {
    return where(row -> series.elapsed(row) <= from + 0.001 || series.elapsed(row) > to + 0.001);
  }

  /** Keeps the rows at the positions from {@code from} up to, and without, {@code to}. */
  public SeriesSlice range(int from, int to) {
    return new SeriesSlice(series, Arrays.copyOfRange(rows, from, Math.min(to, rows.length)));
  }

  /** Splits the rows wherever one is missing between them. */
  public List<SeriesSlice> consecutiveRuns() {
    List<SeriesSlice> runs = new ArrayList<>();
    int first = 0;
    for (int at = 1; at <= rows.length; at++) {
      if (at == rows.length || rows[at] != rows[at - 1] + 1) {
        runs.add(range(first, at));
        first = at;
      }
    }
    return runs;
  }

  /** Returns the elapsed time at which the first row begins. */
  public double start() {
    return series.elapsed(rows[0]) - secondsOf(rows[0]);
  }

  public SeriesSlice skip(int first) {
    return range(Math.min(first, rows.length), rows.length);
  }

  /** Returns the elapsed time at which the last row ends. */
  public double end() {
    return series.elapsed(rows[rows.length - 1]);
  }

  /** Returns the time-weighted mean of a rate, or empty with under 3 seconds of readings. */
  public OptionalDouble rate(String column) {
    SeriesSlice read = where(row -> !Double.isNaN(series.value(column, row)));
    return new ThroughputWindow(read.seconds(), Math.round(read.sum(column))).rate();
  }

  /** Integrates a rate over these rows. */
  public double sum(String column) {
    return known(row -> series.value(column, row) * secondsOf(row)).sum();
  }

  /** Keeps the rows in which a column is higher than in the row before. */
  SeriesSlice rising(String column) {
    return where(row -> row > 0 && series.value(column, row) > series.value(column, row - 1));
  }

  public SeriesSlice rising(GroupTally.Counter counter, String group) {
    return rising(TimeSeries.count(counter, group));
  }

  /** Keeps the rows in which a column has no reading, but had one in the row before. */
  SeriesSlice becomingUnknown(String column) {
    return where(row ->
        row > 0
            && Double.isNaN(series.value(column, row))
            && !Double.isNaN(series.value(column, row - 1)));
  }

  public SeriesSlice above(String column, double threshold) {
    return where(row -> series.value(column, row) > threshold);
  }

  /** Returns the seconds for which lagdrill's own process was stalled. */
  public double stalledSeconds() {
    return values(Gauge.STALL.key()).sum();
  }

  /** Drops the rows in which lagdrill was stalled, and the few after them in which it caught up. */
  public SeriesSlice withoutStalls() {
    return where(row ->
        IntStream.rangeClosed(Math.max(0, row - ROWS_AFTER_A_STALL), row)
            .noneMatch(earlier -> series.value(Gauge.STALL.key(), earlier) > 0));
  }

  public IntStream indices() {
    return Arrays.stream(rows);
  }

  public int size() {
    return rows.length;
  }

  public double seconds() {
    return indices().mapToDouble(this::secondsOf).sum();
  }

  /** The first row counts as one second, and so does a row after a gap in which orders expired. */
  double secondsOf(int row) {
    double seconds = row == 0 ? 1 : series.elapsed(row) - series.elapsed(row - 1);
    return seconds > Seconds.of(Order.EXPIRY) ? 1 : seconds;
  }

  public DoubleStream values(String column) {
    return known(row -> series.value(column, row));
  }

  public DoubleStream known(IntToDoubleFunction value) {
    return indices().mapToDouble(value).filter(known -> !Double.isNaN(known));
  }

  public OptionalDouble max(String column) {
    return values(column).max();
  }

  public OptionalDouble mean(String column) {
    return values(column).average();
  }

  public OptionalDouble median(String column) {
    return percentile(values(column), 0.5);
  }

  public static OptionalDouble percentile(DoubleStream values, double share) {
    double[] sorted = values.sorted().toArray();
    return sorted.length == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(sorted[Math.max(0, (int) Math.ceil(share * sorted.length) - 1)]);
  }

  /** Returns the increase of a group's counter over these rows. */
  public double count(GroupTally.Counter counter, String group) {
    return increase(TimeSeries.count(counter, group), 0);
  }

  /**
   * Returns the increase over these rows of a server's counter, whose value before the run is
   * unknown.
   */
  public double increase(String column) {
    return increase(column, Double.NaN);
  }

  private double increase(String column, double beforeRun) {
    return known(row ->
            series.value(column, row) - (row == 0 ? beforeRun : series.value(column, row - 1)))
        .map(rise -> Math.max(0, rise))
        .sum();
  }

  /**
   * Returns the moving averages over windows of consecutive rows. A sequence of rows that is
   * shorter than the window gives one average.
   */
  public DoubleStream movingAverages(String column, int window) {
    DoubleStream.Builder means = DoubleStream.builder();
    int first = 0;
    for (int at = 0; at < rows.length; at++) {
      boolean last = at + 1 == rows.length || rows[at + 1] != rows[at] + 1;
      if (last || at - first + 1 >= window) {
        int from = Math.max(first, at - window + 1);
        new SeriesSlice(series, Arrays.copyOfRange(rows, from, at + 1))
            .mean(column)
            .ifPresent(means);
      }
      first = last ? at + 1 : first;
    }
    return means.build();
  }
}
