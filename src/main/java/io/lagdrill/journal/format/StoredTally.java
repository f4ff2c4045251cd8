package io.lagdrill.journal.format;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The cumulative counts of one process that produced and drained. Momentary levels, such as CPU use
 * and the state of a breaker, are not stored. Each histogram is HdrHistogram's compressed encoding
 * of microseconds, in Base64.
 */
@JsonIgnoreProperties({"cpu", "gc", "failure"})
public record StoredTally(Load load, Map<String, Group> groups, double cpuSeconds) {

  /** The counts of the producers. */
  @JsonIgnoreProperties({"settled", "batch_bytes"})
  record Load(
      long sent,
      Map<String, Volume> topics,
      long shortfall,
      String latency,
      @Nullable String lastError) {}

  /** The messages of one topic that the brokers acknowledged. */
  record Volume(long messages, long bytes) {}

  /** The counts of one group's consumers. */
  @JsonIgnoreProperties("levels")
  record Group(Map<String, Long> counts, String latency, String writeLatency, String poolWait) {}
}
