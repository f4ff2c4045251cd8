package io.lagdrill.journal;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Facts about the machines, read once before the drill. What could not be read is null.
 *
 * @param origins how each signal is obtained, in a phrase
 */
public record EnvironmentInfo(
    Kafka kafka, @Nullable Postgres postgres, Client client, Map<String, String> origins) {

  /**
   * The cluster. A figure of a broker is the worst broker's.
   *
   * @param topics by their names in the drill file
   * @param partitionsPerBroker replicas on a broker, of all topics and not only the run's
   */
  public record Kafka(
      String bootstrap,
      @Nullable String clusterId,
      int brokers,
      Map<String, TopicFacts> topics,
      @Nullable Integer partitionsPerBroker,
      @Nullable Long openFilesLimit,
      @Nullable Long memoryBytes,
      @Nullable Long diskBytes,
      @Nullable Long diskFreeBytes) {}

  /**
   * One of the run's topics.
   *
   * @param leaders the id of the broker that leads each partition
   * @param retentionMillis null if unlimited or unknown
   * @param retentionBytes of each partition; null if unlimited or unknown
   * @param usualRetentionMillis the brokers' default, which production's topics are likely to have
   */
  public record TopicFacts(
      int replication,
      List<Integer> leaders,
      @Nullable Long retentionMillis,
      @Nullable Long retentionBytes,
      @Nullable Long usualRetentionMillis) {}

  /**
   * The database.
   *
   * @param durable whether `fsync`, `synchronous_commit` and `full_page_writes` are on
   */
  public record Postgres(String address, String version, boolean durable, int maxConnections) {}

  /**
   * The machine that lagdrill ran on.
   *
   * @param besideServers whether a server runs on it too
   */
  public record Client(
      int cores, long heapBytes, String java, String system, boolean besideServers) {}
}
