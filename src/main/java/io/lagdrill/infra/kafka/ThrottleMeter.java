package io.lagdrill.infra.kafka;

import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.apache.kafka.common.metrics.MetricConfig;

/**
 * Measures the time for which the brokers' quotas hold back one client.
 *
 * <p>A broker announces a hold in a response, and the client records only the mean of those over
 * all responses. So the mean is given a window that never ends, and is multiplied by the number of
 * responses. A hold lies in the future when it is announced, and is counted as it passes.
 */
public final class ThrottleMeter {
  private static final long WINDOW_DAYS = 3650;
  private static final long MIN_SHARE_WINDOW_NANOS = 500_000_000;

  private final Metric meanMillis;
  private final Metric maxMillis;
  private final Metric responses;
  private long readAt = System.nanoTime();
  private double announcedNanos;
  private double outstandingNanos;
  private double share;

  private ThrottleMeter(Map<MetricName, ? extends Metric> metrics, String request) {
    meanMillis = find(metrics, request + "-throttle-time-avg");
    maxMillis = find(metrics, request + "-throttle-time-max");
    responses = find(metrics, "response-total");
    ((KafkaMetric) meanMillis).config(new MetricConfig().timeWindow(WINDOW_DAYS, TimeUnit.DAYS));
  }

  public static ThrottleMeter of(KafkaProducer<?, ?> producer) {
    return new ThrottleMeter(producer.metrics(), "produce");
  }

  public static ThrottleMeter of(KafkaConsumer<?, ?> consumer) {
    return new ThrottleMeter(consumer.metrics(), "fetch");
  }

  /** The metrics of single brokers have the same names, and an additional tag. */
  private static Metric find(Map<MetricName, ? extends Metric> metrics, String name) {
    return metrics.values().stream()
        .filter(metric -> metric.metricName().name().equals(name))
        .filter(metric -> !metric.metricName().tags().containsKey("node-id"))
        .findFirst()
        .orElseThrow();
  }

  /** Returns the nanoseconds for which the client has been held since this meter was last read. */
  public synchronized long takeNanos() {
    long now = System.nanoTime();
    double announced = Math.max(announcedNanos, 1e6 * value(meanMillis) * value(responses));
    outstandingNanos += announced - announcedNanos;
    announcedNanos = announced;
    double held = Math.min((double) (now - readAt), outstandingNanos);
    // The holds of several brokers run at the same time, so no more than the longest is left.
    outstandingNanos = Math.min(outstandingNanos - held, 1e6 * value(maxMillis));
    readAt = now;
    return Math.round(held);
  }

  /** Returns the share of the latest half second or more for which the client was held. */
  public synchronized double recentShare() {
    long window = System.nanoTime() - readAt;
    if (window >= MIN_SHARE_WINDOW_NANOS) {
      share = Math.min(1, (double) takeNanos() / window);
    }
    return share;
  }

  private static double value(Metric metric) {
    double value = ((Number) metric.metricValue()).doubleValue();
    return Double.isFinite(value) ? value : 0;
  }
}
