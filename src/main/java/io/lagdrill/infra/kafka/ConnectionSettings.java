package io.lagdrill.infra.kafka;

import static java.util.stream.Collectors.toSet;

import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * Tells the Kafka settings that reach a cluster and log in from those that say how a client acts.
 */
final class ConnectionSettings {
  private static final Pattern OF_CONNECTION =
      Pattern.compile(
          "(ssl|sasl|security|bootstrap|socket\\.connection|reconnect\\.backoff|metadata\\.recovery)\\..*"
              + "|config\\.providers.*|client\\.dns\\.lookup|connections\\.max\\.idle\\.ms|metadata\\.max\\.age\\.ms");

  /** A login handler or a TLS factory of the team's may read settings under names of its own. */
  private static final Pattern NAMES_A_PLUGIN =
      Pattern.compile("(sasl|ssl)\\..*\\.class|security\\.providers");

  private ConnectionSettings() {}

  /** The names among some settings that are needed to connect. */
  static Set<String> among(Set<String> names) {
    boolean plugin = names.stream().anyMatch(NAMES_A_PLUGIN.asMatchPredicate());
    return names.stream()
        .filter(name -> OF_CONNECTION.matcher(name).matches() || (plugin && !isKafkas(name)))
        .collect(toSet());
  }

  private static boolean isKafkas(String name) {
    return ConsumerConfig.configNames().contains(name)
        || ProducerConfig.configNames().contains(name)
        || AdminClientConfig.configNames().contains(name);
  }
}
