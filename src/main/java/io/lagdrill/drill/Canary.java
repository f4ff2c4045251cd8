package io.lagdrill.drill;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.core.unit.Seconds;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code canaries}, which is a small, steady workload that stands for someone else who
 * uses the same servers. Exactly one of {@code kafka}, {@code sql} and {@code http} is set.
 */
public record Canary(
    @Setting("Times a message from its producer to its consumer, on a topic of the run's own.")
        @Nullable Messages kafka,
    @Setting("A statement to time, with fields such as `{{number 1..500}}`.") @Nullable String sql,
    @Setting("For `sql`: a script that creates the tables inside the run's schema.")
        @Nullable String setup,
    @Setting(
            content = Setting.Content.REQUEST_URL,
            smoke = Setting.Smoke.EXTERNAL,
            value = "A URL to GET. Any status but 2xx is a failure.")
        @Nullable Secret http,
    @Setting(defaultValue = "10/s", value = "Requests a second, from 1/s to 1k/s.") Rate rate,
    @Setting(
            min = "1ms",
            max = "30s",
            smoke = Setting.Smoke.LEFT_OUT,
            value = "The 99th percentile that its owners accept, over any 10 s of a recovery.")
        @Nullable Duration limit) {

  /** A limit must hold over each period of this many seconds. */
  public static final int WINDOW_SECONDS = 10;

  /** The canaries run for this many seconds before anything is done that could harm them. */
  public static final int BASELINE_SECONDS = 10;

  private static final String SIGNAL_PREFIX = "canary.";
  private static final int MIN_CONNECTIONS = 4;
  private static final int MAX_SQL_CONNECTIONS = 32;
  private static final int MAX_HTTP_CONNECTIONS = 200;
  private static final Duration MIN_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration ASSUMED_LIMIT = Duration.ofMillis(50);

  /** The messages of a Kafka canary. */
  public record Messages(
      @Setting(min = "16B", max = "512KB", defaultValue = "1KB", value = "The size of each.")
          Bytes size) {}

  /** Returns the name of a canary's signal. */
  public static String signal(String name) {
    return SIGNAL_PREFIX + name;
  }

  /**
   * Returns the key of the reading that counts the requests of a tick that met or broke the limit.
   */
  public static String requestsGauge(String name) {
    return "gauge.canary.requests." + name;
  }

  /** Returns the key of the reading that counts those of them that broke it. */
  public static String overLimitGauge(String name) {
    return "gauge.canary.over_limit." + name;
  }

  /** Returns the requests that are due in one window. */
  public long windowRequests() {
    return Math.round(perSecond() * WINDOW_SECONDS);
  }

  /**
   * Returns the bytes that one request adds to one replica of a topic, which is 0 unless it is a
   * message.
   */
  public long kafkaBytes() {
    return kafka == null ? 0 : kafka.size().value() + RecordOverhead.IN_OWN_BATCH;
  }

  public double perSecond() {
    return rate.value();
  }

  /** Returns the time after which a request has failed. A failure counts as this latency. */
  public Duration timeout() {
    return limit == null
        ? MIN_TIMEOUT
        : Collections.max(List.of(MIN_TIMEOUT, limit.multipliedBy(2)));
  }

  /**
   * Returns enough connections that no request waits for one while the latency is within the limit,
   * but no more than an application's pool would have.
   */
  public int connections() {
    int needed =
        (int) Math.ceil(perSecond() * Seconds.of(requireNonNullElse(limit, ASSUMED_LIMIT))) + 1;
    return Math.max(
        MIN_CONNECTIONS,
        Math.min(needed, sql != null ? MAX_SQL_CONNECTIONS : MAX_HTTP_CONNECTIONS));
  }
}
