package io.lagdrill.drill;

import io.lagdrill.drill.Setting.Content;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The {@code control} section, which names the cluster that carries orders to workers. */
public record ControlSpec(
    @Setting(content = Content.HOST_AND_PORT, value = "Brokers as HOST:PORT, separated by commas.")
        String bootstrap,
    @Setting(
            content = Content.PROPERTIES_FILE,
            value = "Client settings in the file that Kafka's own tools take.")
        @Nullable Path propertiesFile) {}
