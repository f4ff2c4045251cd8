package io.lagdrill.drill;

import io.lagdrill.unit.Share;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One entry of {@code workload.topics}. */
public record Topic(
    @Setting("Its share of messages. Topics without one divide what is left.")
        @Nullable Share share,
    @Setting(or = "6", value = "Partitions.") int partitions,
    @Setting("Overrides `kafka.replication`.") @Nullable Integer replication,
    @Setting("Overrides `workload.sizes`.") @Nullable SizeMix sizes,
    @Setting("Topic settings passed to Kafka.") Map<String, String> config) {}
