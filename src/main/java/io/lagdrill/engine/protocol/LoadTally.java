package io.lagdrill.engine.protocol;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cumulative counts of one or more producers.
 *
 * @param settled the sends that have completed, whether acknowledged or failed
 * @param topics what the brokers acknowledged, by topic
 * @param shortfall the messages that were scheduled but never sent
 * @param batchBytes the mean compressed size of recent batches, or 0 if there were none
 * @param throttled the share of recent time for which quotas held back the most throttled producer
 * @param lastError the error of the latest failed send, or null if none has failed
 * @param notices what the timeline should say of the load, such as why a mirror leaves messages out
 */
public record LoadTally(
    long sent,
    long settled,
    Map<String, Volume> topics,
    long shortfall,
    LatencyHistogram latency,
    double batchBytes,
    double throttled,
    @Nullable String lastError,
    Set<String> notices) {

  /** The reports of a released worker have no notices. */
  public LoadTally {
    notices = Objects.requireNonNullElse(notices, Set.of());
  }

  public LoadTally(
      long sent,
      long settled,
      Map<String, Volume> topics,
      long shortfall,
      LatencyHistogram latency,
      double batchBytes,
      double throttled,
      @Nullable String lastError) {
    this(sent, settled, topics, shortfall, latency, batchBytes, throttled, lastError, Set.of());
  }

  static final LoadTally NONE = new LoadTally(0, 0, Map.of(), 0, LatencyHistogram.NONE, 0, 0, null);

  /** A count of messages and of the bytes in their values. */
  public record Volume(long messages, long bytes) {
    public static final Volume NONE = new Volume(0, 0);

    public Volume plus(Volume other) {
      return new Volume(messages + other.messages, bytes + other.bytes);
    }
  }

  public Volume acknowledged() {
    return acknowledged(topics.keySet());
  }

  public Volume acknowledged(Collection<String> ofTopics) {
    return ofTopics.stream()
        .map(topic -> topics.getOrDefault(topic, Volume.NONE))
        .reduce(Volume.NONE, Volume::plus);
  }

  LoadTally withoutGauges() {
    return new LoadTally(sent, sent, topics, shortfall, latency, 0, 0, null);
  }

  public LoadTally plus(LoadTally other) {
    Map<String, Volume> summed = new LinkedHashMap<>(topics);
    other.topics.forEach((name, volume) -> summed.merge(name, volume, Volume::plus));
    return new LoadTally(
        sent + other.sent,
        settled + other.settled,
        summed,
        shortfall + other.shortfall,
        latency.plus(other.latency),
        Math.max(batchBytes, other.batchBytes),
        Math.max(throttled, other.throttled),
        lastError != null ? lastError : other.lastError,
        Stream.concat(notices.stream(), other.notices.stream())
            .collect(Collectors.toUnmodifiableSet()));
  }
}
