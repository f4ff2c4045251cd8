package io.lagdrill.infra.kafka;

import static java.util.stream.Collectors.toSet;

import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/** Separates the Kafka settings for connecting and logging in from those that tune a client. */
final class ConnectionSettings {
  private static final Pattern CONNECTION_SETTING =
      Pattern.compile(
          "(ssl|sasl|security|bootstrap|socket\\.connection|reconnect\\.backoff|metadata\\.recovery)\\..*"
              + "|config\\.providers.*|client\\.dns\\.lookup|connections\\.max\\.idle\\.ms|metadata\\.max\\.age\\.ms");

  /** A custom login handler or TLS factory may read settings that Kafka does not know. */
  private static final Pattern PLUGIN_SETTING =
      Pattern.compile("(sasl|ssl)\\..*\\.class|security\\.providers");

  private ConnectionSettings() {}

  /** Returns those of the names that are needed to connect. */
  static Set<String> among(Set<String> names) {
    boolean plugin = names.stream().anyMatch(PLUGIN_SETTING.asMatchPredicate());
    return names.stream()
        .filter(
            name -> CONNECTION_SETTING.matcher(name).matches() || (plugin && !isKnownToKafka(name)))
        .collect(toSet());
  }

  private static boolean isKnownToKafka(String name) {
    return ConsumerConfig.configNames().contains(name)
        || ProducerConfig.configNames().contains(name)
        || AdminClientConfig.configNames().contains(name);
  }
}
