package io.lagdrill.report.html;

import io.lagdrill.core.unit.Seconds;
import io.lagdrill.engine.protocol.Order;
import io.lagdrill.journal.TimeSeries;
import java.util.ArrayList;
import java.util.List;

/**
 * Fits a long series on a chart. Each bucket of rows becomes its lowest and its highest value, in
 * their original order, so no peak or stall is lost. Time for which the run was down is a gap.
 */
final class Downsampler {
  private static final int MAX_POINTS = 1500;

  /** The rows in [from, to). An empty bucket is a gap. */
  private record Bucket(int from, int to) {}

  private final TimeSeries series;
  private final List<Bucket> buckets = new ArrayList<>();

  Downsampler(TimeSeries series) {
    this.series = series;
    int width = series.size() <= MAX_POINTS ? 1 : 2 * series.size() / MAX_POINTS + 1;
    int from = 0;
    for (int to = 1; to <= series.size(); to++) {
      boolean last = to == series.size();
      boolean gap = !last && series.elapsed(to) - series.elapsed(to - 1) > Seconds.of(Order.EXPIRY);
      if (last || gap || to - from == width) {
        buckets.add(new Bucket(from, to));
        from = to;
      }
      if (gap) {
        buckets.add(new Bucket(to, to));
      }
    }
  }

  List<Double> times() {
    List<Double> times = new ArrayList<>();
    for (Bucket bucket : buckets) {
      times.add(
          bucket.from == bucket.to
              ? series.elapsed(bucket.from - 1) + 1
              : series.elapsed(bucket.from));
      if (bucket.to - bucket.from > 1) {
        times.add(series.elapsed(bucket.to - 1));
      }
    }
    return times;
  }

  List<Double> values(String column) {
    List<Double> values = new ArrayList<>();
    for (Bucket bucket : buckets) {
      double low = Double.NaN;
      double high = Double.NaN;
      boolean highLast = true;
      for (int row = bucket.from; row < bucket.to; row++) {
        double value = series.value(column, row);
        if (Double.isNaN(low) || value < low) {
          low = value;
          highLast = false;
        }
        if (Double.isNaN(high) || value > high) {
          high = value;
          highLast = true;
        }
      }
      values.add(highLast ? low : high);
      if (bucket.to - bucket.from > 1) {
        values.add(highLast ? high : low);
      }
    }
    return values;
  }
}
