package io.lagdrill.drill;

import io.lagdrill.core.unit.Share;
import io.lagdrill.drill.Setting.Content;
import io.lagdrill.drill.Setting.Smoke;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One entry of {@code workload.topics}, which describes a topic and its messages. */
public record Topic(
    @Setting(max = "100%", value = "Its share of messages. Topics without one divide what is left.")
        @Nullable Share share,
    @Setting(min = "1", max = "10k", defaultValue = "6", value = "Partitions.") int partitions,
    @Setting(
            smoke = Smoke.LEFT_OUT,
            min = "1",
            max = "100",
            value = "Overrides `kafka.replication`.")
        @Nullable Integer replication,
    @Setting("Overrides `workload.sizes`.") @Nullable SizeMix sizes,
    @Setting("JSON with generated fields, such as `{{uuid}}`, in place of plain values.")
        @Nullable Template template,
    @Setting("A file with a real message on each line, or a folder with one in each file.")
        @Nullable Path samples,
    @Setting("Keys, which then choose the partitions. Left out, messages have none.")
        @Nullable KeySpec keys,
    @Setting(content = Content.TOPIC_SETTINGS, value = "Topic settings passed to Kafka.")
        Map<String, String> config) {

  /** This is Kafka's default for {@code max.message.bytes}. */
  public static final int DEFAULT_MAX_MESSAGE_BYTES = 1_048_588;
}
