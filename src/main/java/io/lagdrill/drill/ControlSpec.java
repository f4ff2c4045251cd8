package io.lagdrill.drill;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The {@code control} section. */
public record ControlSpec(
    @Setting("Brokers as HOST:PORT, separated by commas.") String bootstrap,
    @Setting("Client settings in the file that Kafka's own tools take.")
        @Nullable Path propertiesFile) {}
