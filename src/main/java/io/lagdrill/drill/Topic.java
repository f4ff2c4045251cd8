package io.lagdrill.drill;

import io.lagdrill.unit.Share;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One entry of {@code workload.topics}. */
public record Topic(
    @Setting(
            most = "100%",
            value = "Its share of messages. Topics without one divide what is left.")
        @Nullable Share share,
    @Setting(least = "1", most = "10k", or = "6", value = "Partitions.") int partitions,
    @Setting(least = "1", most = "100", value = "Overrides `kafka.replication`.")
        @Nullable Integer replication,
    @Setting("Overrides `workload.sizes`.") @Nullable SizeMix sizes,
    @Setting("JSON with generated fields, such as `{{uuid}}`, in place of plain values.")
        @Nullable Template template,
    @Setting("A file with a real message on each line, or a folder with one in each file.")
        @Nullable Path samples,
    @Setting("Keys, which then choose the partitions. Left out, messages have none.")
        @Nullable Keys keys,
    @Setting("Topic settings passed to Kafka.") Map<String, String> config) {
  /** What a record's key, header and framing, and those of its batch, add to its value. */
  public static final int FRAMING = 128;

  /** Kafka's default for {@code max.message.bytes}. */
  public static final int USUAL_LIMIT = 1_048_588;
}
