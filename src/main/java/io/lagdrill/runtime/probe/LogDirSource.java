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
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeLogDirsOptions;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.common.Node;

/** What the run has written, and how full the brokers' volumes are, as the brokers report it. */
final class LogDirSource extends AdminSource {
  private final Set<String> topics;
  private final Set<String> signals = new HashSet<>();

  /** A broker that is down keeps its last answer: its data is still on its disk. */
  private final Map<Integer, Map<String, LogDirDescription>> brokers = new HashMap<>();

  LogDirSource(KafkaAccess kafka, Collection<String> topics, Duration maxAge) {
    super(kafka, maxAge);
    this.topics = Set.copyOf(topics);
  }

  /** Asks once, to learn which signals this cluster gives. */
  LogDirSource discover() {
    signals.addAll(read(0).keySet());
    return this;
  }

  List<LogDir> directories() {
    return brokers.values().stream()
        .flatMap(dirs -> dirs.entrySet().stream())
        .map(
            dir ->
                new LogDir(dir.getKey(), dir.getValue().totalBytes(), dir.getValue().usableBytes()))
        .toList();
  }

  @Override
  public Map<String, Reading> read(double elapsed) {
    refresh();
    long written = 0;
    described = 0;
    for (Map<String, LogDirDescription> dirs : brokers.values()) {
      for (LogDirDescription dir : dirs.values()) {
        described += dir.replicaInfos().size();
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

  /**
   * Fails unless every broker that is up answers, since the fullest may be the one that does not.
   */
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
    Map<Integer, Map<String, LogDirDescription>> answers =
        KafkaAccess.await(
            admin()
                .describeLogDirs(ids, new DescribeLogDirsOptions().timeoutMs(TIMEOUT_MILLIS))
                .allDescriptions(),
            "describe the log directories");
    if (answers.isEmpty() || answers.values().stream().anyMatch(Map::isEmpty)) {
      throw new DrillException("a broker does not describe its log directories");
    }
    brokers.putAll(answers);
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
