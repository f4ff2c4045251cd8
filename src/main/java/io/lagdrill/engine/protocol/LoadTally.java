package io.lagdrill.engine.protocol;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What producers have done.
 *
 * @param settled sends that are no longer in flight, acknowledged or not
 * @param topics what the brokers acknowledged, by topic
 * @param shortfall messages that fell due and were never sent
 * @param batchBytes mean compressed size of a recent batch, 0 if there was none
 * @param lastError why the latest send that failed did
 */
public record LoadTally(
    long sent,
    long settled,
    Map<String, Volume> topics,
    long shortfall,
    LatencyHistogram latency,
    double batchBytes,
    @Nullable String lastError) {
  static final LoadTally NONE = new LoadTally(0, 0, Map.of(), 0, LatencyHistogram.NONE, 0, null);

  /** Messages and the bytes of their values. */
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

  LoadTally retired() {
    return new LoadTally(sent, sent, topics, shortfall, latency, 0, null);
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
        lastError != null ? lastError : other.lastError);
  }
}
