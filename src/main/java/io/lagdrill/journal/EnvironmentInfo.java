package io.lagdrill.journal;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Facts about the servers and the client machine, which are read once before the drill. A fact that
 * could not be read is null.
 *
 * @param origins a phrase for each signal that says where its readings come from
 */
public record EnvironmentInfo(
    Kafka kafka, @Nullable Postgres postgres, Client client, Map<String, String> origins) {

  /**
   * The Kafka cluster. Each per-broker figure is that of the worst broker.
   *
   * @param topics the run's topics, by their names in the drill file
   * @param partitionsPerBroker the replicas on one broker, including those of other topics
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
      @Nullable Long diskFreeBytes) {

    /** Returns the largest replication factor of the run's topics. */
    public int maxReplication() {
      return topics.values().stream().mapToInt(TopicFacts::replication).max().orElse(1);
    }
  }

  /**
   * One of the run's topics.
   *
   * @param leaders the id of the broker that leads each partition
   * @param retentionMillis the retention time, or null if it is unlimited or unknown
   * @param retentionBytes the retention size of each partition, or null if it is unlimited or
   *     unknown
   * @param usualRetentionMillis the brokers' default, which production's topics are likely to have.
   *     It is -1 if it is unlimited, which format 1 records as unknown.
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
   * @param bufferBytes `shared_buffers`; format 1 does not record it
   * @param cacheBytes `effective_cache_size`; format 1 does not record it
   */
  public record Postgres(
      String address,
      String version,
      boolean durable,
      int maxConnections,
      @Nullable Long bufferBytes,
      @Nullable Long cacheBytes) {}

  /**
   * The machine that lagdrill ran on.
   *
   * @param besideServers whether a server runs on it too
   */
  public record Client(
      int cores, long heapBytes, String java, String system, boolean besideServers) {}
}
