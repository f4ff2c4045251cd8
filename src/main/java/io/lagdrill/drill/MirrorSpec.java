package io.lagdrill.drill;

import io.lagdrill.core.unit.Share;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code mirror} section, which names the cluster whose topics are copied while the drill runs.
 */
public record MirrorSpec(
    @Setting(
            content = Setting.Content.HOST_AND_PORT,
            value = "Brokers as HOST:PORT, separated by commas.")
        String bootstrap,
    @Setting(
            content = Setting.Content.PROPERTIES_FILE,
            value = "Client settings in the file that Kafka's own tools take.")
        @Nullable Path propertiesFile,
    @Setting("The source's schema registry, which is only read. Left out, `kafka.registry`.")
        @Nullable RegistrySpec registry,
    @Setting(
            min = "0.001%",
            max = "100%",
            defaultValue = "1%",
            value = "The share of each source topic to copy.")
        Share share,
    @Setting("Fields that are not masked, such as `status` or `header:event-type`.")
        List<String> keepFields) {}
