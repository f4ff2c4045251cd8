package io.lagdrill.runtime.probe;

import static java.util.stream.Collectors.toMap;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.PostgresSettings;
import io.lagdrill.journal.EnvironmentInfo;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;

/**
 * Reads the facts about the servers that a report needs. What this user may not read stays null.
 */
public final class EnvironmentProbe {
  private EnvironmentProbe() {}

  /** Discovers the sources and reads the facts. The run's topics must exist already. */
  public static EnvironmentInfo read(Drill drill, Servers servers, RunNames names) {
    return read(servers, names, SourceDiscovery.discover(drill, servers, names, () -> 0));
  }

  /** Reads the facts with sources that are already discovered, and are not being polled yet. */
  public static EnvironmentInfo read(Servers servers, RunNames names, List<SignalSource> sources) {
    PostgresAccess postgres = servers.postgres();
    Runtime runtime = Runtime.getRuntime();
    boolean sharesHostWithServer =
        isLocal(servers.kafka().bootstrap())
            || (postgres != null && isLocal(postgres.address().replaceFirst("/.*", "")));
    return new EnvironmentInfo(
        kafka(servers.kafka(), names, sources),
        postgres == null ? null : postgres(postgres),
        new EnvironmentInfo.Client(
            runtime.availableProcessors(),
            runtime.maxMemory(),
            Runtime.version().toString(),
            System.getProperty("os.name") + " " + System.getProperty("os.arch"),
            sharesHostWithServer),
        SourceDiscovery.origins(sources));
  }

  private static boolean isLocal(String addresses) {
    for (String address : addresses.split(",", -1)) {
      try {
        for (InetAddress host :
            InetAddress.getAllByName(address.strip().replaceAll("^\\w+://|:\\d+$", ""))) {
          if (host.isLoopbackAddress()
              || java.net.NetworkInterface.getByInetAddress(host) != null) {
            return true;
          }
        }
      } catch (IOException unknown) {
        // A name that does not resolve is not this machine's.
      }
    }
    return false;
  }

  private static EnvironmentInfo.Kafka kafka(
      KafkaAccess kafka, RunNames names, List<SignalSource> sources) {
    List<BrokerHostInfo> hosts =
        sources.stream()
            .filter(BrokerHostInfo.class::isInstance)
            .map(BrokerHostInfo.class::cast)
            .toList();
    List<LogDir> dirs = LogDirSource.directories(sources);
    Optional<LogDir> fullest =
        dirs.stream()
            .filter(dir -> dir.usableBytes().isPresent())
            .min(Comparator.comparingLong(dir -> dir.usableBytes().getAsLong()));
    try (ReplicaHealthSource replicas = new ReplicaHealthSource(kafka, Duration.ZERO)) {
      Admin admin = replicas.admin();
      var cluster = admin.describeCluster();
      Collection<Node> brokers = KafkaAccess.await(cluster.nodes(), "list the brokers");
      Map<String, TopicDescription> described = ifAllowed(replicas::topics).orElse(Map.of());
      Long defaultRetention =
          usualRetentionMillis(
              config(admin, ConfigResource.Type.BROKER, brokers.iterator().next().idString()));
      Map<String, EnvironmentInfo.TopicFacts> topics = new LinkedHashMap<>();
      names
          .topics()
          .forEach((name, onCluster) -> {
            TopicDescription topic = described.get(onCluster);
            if (topic != null) {
              Config config = config(admin, ConfigResource.Type.TOPIC, onCluster);
              topics.put(
                  name,
                  new EnvironmentInfo.TopicFacts(
                      topic.partitions().getFirst().replicas().size(),
                      topic.partitions().stream().map(ReplicaHealthSource::leaderOf).toList(),
                      limit(config, "retention.ms"),
                      limit(config, "retention.bytes"),
                      defaultRetention));
            }
          });
      return new EnvironmentInfo.Kafka(
          kafka.bootstrap(),
          KafkaAccess.await(cluster.clusterId(), "read the cluster's id"),
          brokers.size(),
          topics,
          maxReplicasPerBroker(described.values()),
          minOrNull(hosts.stream().map(BrokerHostInfo::openFilesLimit)),
          minOrNull(hosts.stream().map(BrokerHostInfo::memoryBytes)),
          minOrNull(fullest.stream().map(LogDir::totalBytes)),
          minOrNull(fullest.stream().map(LogDir::usableBytes)));
    }
  }

  /** Returns how many replicas the broker with the most of them has, over all these topics. */
  private static @Nullable Integer maxReplicasPerBroker(Collection<TopicDescription> topics) {
    return topics.stream()
        .flatMap(topic -> topic.partitions().stream())
        .flatMap(partition -> partition.replicas().stream())
        .collect(toMap(Node::id, replica -> 1, Integer::sum))
        .values()
        .stream()
        .max(Integer::compare)
        .orElse(null);
  }

  private static @Nullable Long minOrNull(Stream<OptionalLong> values) {
    return values.flatMapToLong(OptionalLong::stream).boxed().min(Long::compare).orElse(null);
  }

  private static Config config(Admin admin, ConfigResource.Type type, String name) {
    ConfigResource resource = new ConfigResource(type, name);
    return ifAllowed(() ->
            KafkaAccess.await(admin.describeConfigs(List.of(resource)).all(), "read settings"))
        .map(configs -> configs.get(resource))
        .orElse(new Config(List.of()));
  }

  private static <T> Optional<T> ifAllowed(Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (UsageException | DrillException forbiddenOrUnsupported) {
      return Optional.empty();
    }
  }

  /**
   * Returns a broker's default retention, or -1 for none. Of its three settings, the finest that is
   * set wins.
   */
  private static @Nullable Long usualRetentionMillis(Config broker) {
    return millis(broker, "log.retention.ms", TimeUnit.MILLISECONDS)
        .or(() -> millis(broker, "log.retention.minutes", TimeUnit.MINUTES))
        .or(() -> millis(broker, "log.retention.hours", TimeUnit.HOURS))
        .orElse(null);
  }

  private static Optional<Long> millis(Config config, String key, TimeUnit unit) {
    return value(config, key).map(text -> Math.max(-1, unit.toMillis(Long.parseLong(text))));
  }

  /** Returns a setting, or null if it is missing or unlimited (-1). */
  private static @Nullable Long limit(Config config, String key) {
    return value(config, key).map(Long::valueOf).filter(limit -> limit >= 0).orElse(null);
  }

  private static Optional<String> value(Config config, String key) {
    return Optional.ofNullable(config.get(key)).map(ConfigEntry::value);
  }

  private static EnvironmentInfo.Postgres postgres(PostgresAccess postgres) {
    PostgresSettings settings = PostgresSettings.read(postgres);
    return new EnvironmentInfo.Postgres(
        postgres.address(),
        settings.version(),
        settings.durable(),
        settings.maxConnections(),
        settings.bufferBytes(),
        settings.cacheBytes());
  }
}
