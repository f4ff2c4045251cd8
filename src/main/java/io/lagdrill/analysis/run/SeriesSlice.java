package io.lagdrill.analysis.run;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.engine.ThroughputWindow;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.journal.TimeSeries;
import java.util.Arrays;
import java.util.OptionalDouble;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Some of the seconds of a run. Unknown readings are left out of every figure. */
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

  /** Those that end after one time and by another; the file has times to the millisecond. */
  public SeriesSlice between(double from, double to) {
    return where(row -> series.elapsed(row) > from + 0.001 && series.elapsed(row) <= to + 0.001);
  }

  public SeriesSlice skip(int first) {
    return new SeriesSlice(
        series, Arrays.copyOfRange(rows, Math.min(first, rows.length), rows.length));
  }

  /** When the last of them ended. */
  public double end() {
    return series.elapsed(rows[rows.length - 1]);
  }

  /** A rate over these seconds, each weighed by its length; unknown with under 3 s behind it. */
  public OptionalDouble rate(String column) {
    SeriesSlice read = where(row -> !Double.isNaN(series.value(column, row)));
    return new ThroughputWindow(read.seconds(), Math.round(read.sum(column))).rate();
  }

  /** What a rate adds up to in these seconds. */
  public double sum(String column) {
    return known(row -> series.value(column, row) * secondsOf(row)).sum();
  }

  /** Those in which a level or a count was higher than in the second before. */
  SeriesSlice rising(String column) {
    return where(row -> row > 0 && series.value(column, row) > series.value(column, row - 1));
  }

  SeriesSlice rising(GroupTally.Counter counter, String group) {
    return rising(TimeSeries.count(counter, group));
  }

  /** Those in which a signal had no reading, after one in the second before. */
  SeriesSlice lapsing(String column) {
    return where(
        row ->
            row > 0
                && Double.isNaN(series.value(column, row))
                && !Double.isNaN(series.value(column, row - 1)));
  }

  public SeriesSlice above(String column, double line) {
    return where(row -> series.value(column, row) > line);
  }

  /** Seconds among these for which lagdrill's own process stood still. */
  public double stalled() {
    return values(Gauge.STALL.key()).sum();
  }

  /** Without those in which it stood still, and the few in which it then caught up. */
  public SeriesSlice withoutStalls() {
    return where(
        row ->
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

  /** The first row, and one after a gap longer than an order lasts, describes one tick. */
  private double secondsOf(int row) {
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

  /** By how much one of a group's counters rose in these seconds. */
  public double count(GroupTally.Counter counter, String group) {
    String column = TimeSeries.count(counter, group);
    return known(row -> series.value(column, row) - (row == 0 ? 0 : series.value(column, row - 1)))
        .map(rise -> Math.max(0, rise))
        .sum();
  }

  /** The mean of each unbroken window of so many rows, and of each stretch shorter than one. */
  public DoubleStream averaged(String column, int window) {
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
