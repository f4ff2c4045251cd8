package io.lagdrill.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.Uuid;

/** One open broker, of any release and on any address of this machine. */
public final class TestBroker implements AutoCloseable {
  public final String bootstrap;
  private final Process process;

  /** {@code wrapper} starts each of its commands, as {@code ip netns exec} does. */
  public TestBroker(Path dir, List<String> wrapper, String host, String classPath)
      throws Exception {
    int port = Daemon.freePort();
    bootstrap = host + ":" + port;
    Path settings =
        Files.writeString(
            Files.createDirectories(dir).resolve("server.properties"),
            """
            node.id=1
            process.roles=broker,controller
            log.dirs=%s
            listeners=PLAINTEXT://%s,CONTROLLER://127.0.0.1:%d
            advertised.listeners=PLAINTEXT://%2$s
            listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@127.0.0.1:%3$d
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            group.initial.rebalance.delay.ms=0
            """
                .formatted(dir.resolve("data"), bootstrap, Daemon.freePort()));
    List<String> java = new ArrayList<>(wrapper);
    java.add(ProcessHandle.current().info().command().orElseThrow());
    java.addAll(List.of("-Xmx512m", "-XX:TieredStopAtLevel=1", "-cp", classPath));
    String cluster = "--cluster-id=" + Uuid.randomUuid();
    TestPrograms.run(java, "kafka.tools.StorageTool", "format", cluster, "--config", settings);
    process =
        TestPrograms.builder(java, "kafka.Kafka", settings)
            .redirectOutput(dir.resolve("log").toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    Eventually.holds(
        () -> TestPrograms.run(wrapper, "bash", "-c", ": </dev/tcp/" + host + "/" + port));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
