package io.lagdrill.runtime.probe;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.infra.kafka.KafkaAccess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeLogDirsOptions;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.common.Node;

/** Asks the brokers how much the run has written, and how full their volumes are. */
final class LogDirSource extends AdminSource {
  private final Set<String> topics;
  private final Set<String> signals = new HashSet<>();

  /** A broker that is down keeps its last response here, because its data is still on its disk. */
  private final Map<Integer, Map<String, LogDirDescription>> dirsByBroker = new HashMap<>();

  LogDirSource(KafkaAccess kafka, Collection<String> topics, Duration maxAge) {
    super(kafka, maxAge);
    this.topics = Set.copyOf(topics);
  }

  static List<SignalSource> discover(DiscoveryContext context) {
    return context.once(LogDirSource.class, LogDirSource::find);
  }

  private static List<SignalSource> find(DiscoveryContext context) {
    LogDirSource source =
        new LogDirSource(
            context.servers().kafka(), context.names().topics().values(), context.maxAge());
    return List.of(context.attempt(source.name(), source::learnSignals).join());
  }

  /** Reads once, to learn which signals this cluster gives. */
  private SignalSource learnSignals() {
    try {
      signals.addAll(read(0).keySet());
      return this;
    } finally {
      close();
    }
  }

  /** Returns the log directories last seen by any {@code LogDirSource} among these sources. */
  static List<LogDir> directories(List<SignalSource> sources) {
    return sources.stream()
        .flatMap(source ->
            source instanceof LogDirSource logs ? logs.directories().stream() : Stream.empty())
        .toList();
  }

  private List<LogDir> directories() {
    return dirsByBroker.values().stream()
        .flatMap(dirs -> dirs.entrySet().stream())
        .map(dir ->
            new LogDir(dir.getKey(), dir.getValue().totalBytes(), dir.getValue().usableBytes()))
        .toList();
  }

  @Override
  public Map<String, Reading> read(double elapsed) {
    refresh();
    long written = 0;
    partitionCount = 0;
    for (Map<String, LogDirDescription> dirs : dirsByBroker.values()) {
      for (LogDirDescription dir : dirs.values()) {
        partitionCount += dir.replicaInfos().size();
        written +=
            dir.replicaInfos().entrySet().stream()
                .filter(replica -> topics.contains(replica.getKey().topic()))
                .mapToLong(replica -> replica.getValue().size())
                .sum();
      }
    }
    List<Map<String, Reading>> volumes = new ArrayList<>();
    for (LogDir dir : directories()) {
      double total = (double) dir.totalBytes().orElse(0);
      if (total > 0 && dir.usableBytes().isPresent()) {
        double free = (double) dir.usableBytes().getAsLong();
        volumes.add(
            Map.of(
                Signal.BROKER_DISK_USED.key(), Reading.at(1 - free / total, elapsed),
                Gauge.BROKER_FREE.key(), Reading.at(free, elapsed)));
      }
    }
    Map<String, Reading> readings = WorstReading.ofAll(volumes);
    readings.put(Gauge.KAFKA_WRITTEN.key(), Reading.at((double) written, elapsed));
    return readings;
  }

  /** Fails unless every live broker answers, because the fullest may be the one that does not. */
  private void refresh() {
    List<Integer> ids =
        KafkaAccess.await(
                admin()
                    .describeCluster(new DescribeClusterOptions().timeoutMs(TIMEOUT_MILLIS))
                    .nodes(),
                "list the brokers")
            .stream()
            .map(Node::id)
            .toList();
    Map<Integer, Map<String, LogDirDescription>> responses =
        KafkaAccess.await(
            admin()
                .describeLogDirs(ids, new DescribeLogDirsOptions().timeoutMs(TIMEOUT_MILLIS))
                .allDescriptions(),
            "describe the log directories");
    if (responses.isEmpty() || responses.values().stream().anyMatch(Map::isEmpty)) {
      throw new DrillException("a broker does not describe its log directories");
    }
    dirsByBroker.putAll(responses);
  }

  @Override
  public String name() {
    return "the brokers' log directories";
  }

  @Override
  public Set<String> signals() {
    return signals;
  }
}
