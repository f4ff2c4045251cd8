package io.lagdrill.infra.kafka;

import io.lagdrill.core.error.DrillException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/** The settings that a kind of Kafka client knows, and the values that it accepts for them. */
public final class ClientSettingCatalog {
  /** The most bytes that a producer buffers. */
  public static final String BUFFER_MEMORY = ProducerConfig.BUFFER_MEMORY_CONFIG;

  /** The most bytes that a consumer fetches from one broker at a time. */
  public static final String FETCH_MAX_BYTES = ConsumerConfig.FETCH_MAX_BYTES_CONFIG;

  /** The most bytes that a consumer fetches from one partition at a time. */
  public static final String MAX_PARTITION_FETCH_BYTES =
      ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG;

  private final Map<String, ConfigDef.ConfigKey> keys = new HashMap<>();

  private ClientSettingCatalog(ConfigDef... definitions) {
    for (ConfigDef definition : definitions) {
      keys.putAll(definition.configKeys());
    }
  }

  public static ClientSettingCatalog ofProducer() {
    return new ClientSettingCatalog(ProducerConfig.configDef());
  }

  public static ClientSettingCatalog ofConsumer() {
    return new ClientSettingCatalog(ConsumerConfig.configDef());
  }

  /** Returns the settings that an admin client, a producer or a consumer knows. */
  public static ClientSettingCatalog ofAnyClient() {
    return new ClientSettingCatalog(
        AdminClientConfig.configDef(), ProducerConfig.configDef(), ConsumerConfig.configDef());
  }

  public Set<String> names() {
    return Collections.unmodifiableSet(keys.keySet());
  }

  /**
   * Returns the reason why the client would reject a value. Unknown settings are not checked, and
   * neither are passwords, whose value must never appear in a message.
   */
  public Optional<String> whyInvalid(String name, String value) {
    ConfigDef.ConfigKey key = keys.get(name);
    if (key == null || key.type == ConfigDef.Type.PASSWORD) {
      return Optional.empty();
    }
    try {
      Object parsed = ConfigDef.parseType(name, value, key.type);
      if (key.validator != null) {
        key.validator.ensureValid(name, parsed);
      }
      return Optional.empty();
    } catch (ConfigException e) {
      return Optional.of(DrillException.rootCause(e));
    }
  }
}
