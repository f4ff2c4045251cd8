package io.lagdrill.infra.sandbox;

import static java.util.stream.Collectors.joining;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.KafkaSpec;
import io.lagdrill.infra.kafka.KafkaAccess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;

/**
 * The sandbox's KRaft cluster. The first broker is also its controller, or the first three if it
 * has that many.
 */
final class SandboxBrokers {
  private static final String SETTINGS =
      """
      log.dirs=data
      controller.listener.names=CONTROLLER
      listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      auto.create.topics.enable=false
      offsets.topic.num.partitions=3
      transaction.state.log.num.partitions=1
      transaction.state.log.min.isr=1
      group.initial.rebalance.delay.ms=0
      group.min.session.timeout.ms=1000
      group.consumer.heartbeat.interval.ms=500
      group.consumer.min.heartbeat.interval.ms=500
      log.retention.check.interval.ms=1000
      log.initial.task.delay.ms=1000
      log.segment.delete.delay.ms=1000
      log.cleaner.dedupe.buffer.size=8388608
      broker.heartbeat.interval.ms=500
      broker.session.timeout.ms=6000
      leader.imbalance.check.interval.seconds=10
      socket.send.buffer.bytes=-1
      socket.receive.buffer.bytes=-1
      replica.socket.receive.buffer.bytes=-1
      """;

  /**
   * Drops the segments of the partitions that are its arguments. Linux drops only pages that are on
   * disk, so they are synced first. Retention may delete a segment meanwhile.
   */
  private static final String DROP_SEGMENTS =
      """
      sync -f "$1" || exit
      for partition; do for segment in "$partition"/*.log; do
        dd if="$segment" iflag=nocache count=0 || [ ! -e "$segment" ] || exit
      done; done
      """;

  private static final int PARTITIONS_PER_COMMAND = 200;

  private final List<ChildProcess> brokers = new ArrayList<>();
  private final List<String> addresses = new ArrayList<>();
  private final List<Path> logDirs = new ArrayList<>();
  private final int voters;

  SandboxBrokers(SandboxDirectory sandboxDirectory, int count) {
    String storedCount = sandboxDirectory.getOrCreate("brokers", () -> Integer.toString(count));
    if (!storedCount.equals(Integer.toString(count))) {
      throw new UsageException(
          "this sandbox was made with %s broker(s), and cannot start with %d"
              .formatted(storedCount, count));
    }
    String clusterId = sandboxDirectory.getOrCreate("cluster", () -> Uuid.randomUuid().toString());
    voters = count < 3 ? 1 : 3;
    List<String> controllers = new ArrayList<>();
    StringJoiner quorum = new StringJoiner(",");
    for (int id = 1; id <= voters; id++) {
      controllers.add(Sandbox.HOST + ":" + sandboxDirectory.port("controller." + id));
      quorum.add(id + "@" + controllers.get(id - 1));
    }
    for (int id = 1; id <= count; id++) {
      String address = Sandbox.HOST + ":" + sandboxDirectory.port("broker." + id);
      boolean isController = id <= voters;
      String properties =
          String.join(
              "\n",
              "node.id=" + id,
              "process.roles=" + (isController ? "broker,controller" : "broker"),
              "listeners=PLAINTEXT://"
                  + address
                  + (isController ? ",CONTROLLER://" + controllers.get(id - 1) : ""),
              "controller.quorum.voters=" + quorum,
              "offsets.topic.replication.factor=" + Math.min(3, count),
              "transaction.state.log.replication.factor=" + Math.min(3, count),
              SETTINGS);
      Path directory = sandboxDirectory.resolve("broker-" + id);
      try {
        Files.createDirectories(directory);
      } catch (IOException e) {
        throw new DrillException("could not create " + directory, e);
      }
      sandboxDirectory.write(directory.resolve("server.properties"), properties);
      addresses.add(address);
      logDirs.add(directory.resolve("data").toAbsolutePath());
      brokers.add(
          new ChildProcess(
              "broker " + id,
              command(clusterId),
              directory,
              sandboxDirectory.resolve("broker-" + id + ".log"),
              new ChildProcess.StopSignals("TERM", "KILL")));
    }
  }

  private static List<String> command(String clusterId) {
    String classPath =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .map(entry -> Path.of(entry).toAbsolutePath().toString())
            .collect(joining(File.pathSeparator));
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-Xms256m",
        "-Xmx1g",
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        "-XX:+ExitOnOutOfMemoryError",
        "-XX:+UseCompactObjectHeaders",
        "--sun-misc-unsafe-memory-access=allow",
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:-BytecodeVerificationRemote",
        "-Djava.net.preferIPv4Stack=true",
        "--enable-native-access=ALL-UNNAMED",
        "-cp",
        classPath,
        BrokerMain.class.getName(),
        "server.properties",
        "--cluster-id=" + clusterId);
  }

  List<ChildProcess> all() {
    return brokers;
  }

  String bootstrap() {
    return String.join(",", addresses);
  }

  boolean dropFromPageCache(Set<String> topics) throws IOException {
    List<String> partitions = new ArrayList<>();
    for (Path logDir : logDirs) {
      if (Files.getFileStore(logDir).type().equals("tmpfs")) {
        return false;
      }
      try (Stream<Path> entries = Files.list(logDir)) {
        entries
            .filter(
                entry -> topics.contains(entry.getFileName().toString().replaceFirst("-\\d+$", "")))
            .forEach(entry -> partitions.add(entry.toString()));
      }
    }
    for (int from = 0; from < partitions.size(); from += PARTITIONS_PER_COMMAND) {
      List<String> command =
          new ArrayList<>(List.of("timeout", "10m", "/bin/sh", "-c", DROP_SEGMENTS, "sh"));
      command.addAll(
          partitions.subList(from, Math.min(partitions.size(), from + PARTITIONS_PER_COMMAND)));
      if (SystemPrograms.outputOf(command).isEmpty()) {
        return false;
      }
    }
    return !partitions.isEmpty();
  }

  ChildProcess broker(int brokerId) {
    if (brokerId < 1 || brokerId > brokers.size()) {
      throw new DrillException(
          "the sandbox has no broker " + brokerId + ", only " + brokers.size());
    }
    return brokers.get(brokerId - 1);
  }

  /**
   * Starts a broker and waits for it, unless the controllers lack the majority that it needs to get
   * ready.
   */
  void start(int brokerId) {
    broker(brokerId).launch();
    if (2 * brokers.stream().limit(voters).filter(ChildProcess::running).count() > voters) {
      broker(brokerId).awaitLog(BrokerMain.READY);
    }
  }

  /** Waits until each broker is ready and knows of all the others. */
  void awaitAll() {
    brokers.forEach(broker -> broker.awaitLog(BrokerMain.READY));
    if (brokers.size() == 1) {
      return;
    }
    KafkaSpec plaintext = KafkaSpec.of(null, null);
    try (Admin admin = KafkaAccess.of(plaintext, bootstrap()).admin()) {
      for (int attempt = 0; attempt < 600; attempt++) {
        if (KafkaAccess.await(admin.describeCluster().nodes(), "list the sandbox's brokers").size()
            == brokers.size()) {
          return;
        }
        LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
      }
    }
    throw new DrillException("the sandbox's brokers did not find each other");
  }
}
