package io.lagdrill.drill;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.Setting.Content;
import io.lagdrill.drill.Setting.Smoke;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code kafka} section. Without an address it stands for the sandbox. */
public record KafkaSpec(
    @Setting(
            content = Content.HOST_AND_PORT,
            value = "Brokers as HOST:PORT, separated by commas; or `sandbox`.")
        @Nullable String bootstrap,
    @Setting(
            content = Content.PROPERTIES_FILE,
            value = "Client settings in the file that Kafka's own tools take: TLS, SASL.")
        @Nullable Path propertiesFile,
    @Setting(
            content = Content.CONNECTION_SETTINGS,
            value = "Client settings given here; they win over the file's.")
        Map<String, String> properties,
    @Setting(
            min = "1",
            max = "100",
            value = "Replicas of each topic. Left out, 3, or as many as there are brokers.")
        @Nullable Integer replication,
    @Setting(smoke = Smoke.OPTIONAL, value = "What the cluster can serve to all groups together.")
        @Nullable Rate capacity,
    @Setting(
            min = "1KB",
            value =
                "The most that the drill may write, replicas included. Where free space cannot be"
                    + " read, 5GB.")
        @Nullable Bytes diskBudget,
    @Setting("A schema registry. Values with a `schema` then have Confluent's wire format.")
        @Nullable RegistrySpec registry) {

  /** Returns the section of a drill that gives only an address and a file of client settings. */
  public static KafkaSpec of(@Nullable String bootstrap, @Nullable Path propertiesFile) {
    return new KafkaSpec(bootstrap, propertiesFile, Map.of(), null, null, null, null);
  }

  public boolean sandboxed() {
    return bootstrap == null;
  }
}
