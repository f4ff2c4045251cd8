package io.lagdrill.infra.sandbox;

import static java.util.stream.Collectors.joining;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.infra.kafka.KafkaAccess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;

/** The sandbox's KRaft cluster. From three brokers up, three of them are also its controllers. */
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

  private final List<ChildProcess> brokers = new ArrayList<>();
  private final List<String> addresses = new ArrayList<>();
  private final int voters;

  SandboxBrokers(SandboxDirectory sandboxDirectory, int count) {
    String before = sandboxDirectory.remember("brokers", () -> Integer.toString(count));
    if (!before.equals(Integer.toString(count))) {
      throw new UsageException(
          "this sandbox was made with %s broker(s), and cannot start with %d"
              .formatted(before, count));
    }
    String cluster = sandboxDirectory.remember("cluster", () -> Uuid.randomUuid().toString());
    voters = count < 3 ? 1 : 3;
    List<String> controllers = new ArrayList<>();
    StringJoiner quorum = new StringJoiner(",");
    for (int id = 1; id <= voters; id++) {
      controllers.add(Sandbox.HOST + ":" + sandboxDirectory.port("controller." + id));
      quorum.add(id + "@" + controllers.get(id - 1));
    }
    for (int id = 1; id <= count; id++) {
      String address = Sandbox.HOST + ":" + sandboxDirectory.port("broker." + id);
      boolean votes = id <= voters;
      String own =
          String.join(
              "\n",
              "node.id=" + id,
              "process.roles=" + (votes ? "broker,controller" : "broker"),
              "listeners=PLAINTEXT://"
                  + address
                  + (votes ? ",CONTROLLER://" + controllers.get(id - 1) : ""),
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
      sandboxDirectory.write(directory.resolve("server.properties"), own);
      addresses.add(address);
      brokers.add(
          new ChildProcess(
              "broker " + id,
              command(cluster),
              directory,
              sandboxDirectory.resolve("broker-" + id + ".log"),
              new ChildProcess.StopSignals("TERM", "KILL")));
    }
  }

  private static List<String> command(String cluster) {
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
        "-XX:+IgnoreUnrecognizedVMOptions",
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:-BytecodeVerificationRemote",
        "-Djava.net.preferIPv4Stack=true",
        "--enable-native-access=ALL-UNNAMED",
        "-cp",
        classPath,
        BrokerMain.class.getName(),
        "server.properties",
        "--cluster-id=" + cluster);
  }

  List<ChildProcess> all() {
    return brokers;
  }

  String bootstrap() {
    return String.join(",", addresses);
  }

  ChildProcess broker(int from1) {
    if (from1 < 1 || from1 > brokers.size()) {
      throw new DrillException("the sandbox has no broker " + from1 + ", only " + brokers.size());
    }
    return brokers.get(from1 - 1);
  }

  /** Without a majority of the controllers no broker gets ready, so then this does not wait. */
  void start(int from1) {
    broker(from1).launch();
    if (2 * brokers.stream().limit(voters).filter(ChildProcess::running).count() > voters) {
      broker(from1).awaitLog(BrokerMain.READY);
    }
  }

  /** Waits until each broker is ready and knows of all the others. */
  void awaitAll() {
    brokers.forEach(broker -> broker.awaitLog(BrokerMain.READY));
    if (brokers.size() == 1) {
      return;
    }
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", bootstrap()))) {
      for (int tries = 0; tries < 600; tries++) {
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
