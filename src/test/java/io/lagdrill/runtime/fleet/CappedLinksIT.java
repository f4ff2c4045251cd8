package io.lagdrill.runtime.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.testing.Daemon;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.TestBroker;
import io.lagdrill.testing.TestPrograms;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each worker sits in a network namespace of its own, behind a capped link to a hub that holds the
 * broker and the coordinator. The machine's own network is left as it is.
 */
@Tag("slow")
class CappedLinksIT {
  private static final String HUB = "198.18.0.1";
  private static final String CAP = "root tbf rate 24mbit burst 64kb latency 50ms";

  @TempDir Path dir;
  private final String prefix = "lagdrill-" + ProcessHandle.current().pid() + "-";
  private final List<String> namespaces = new ArrayList<>();

  private List<String> inside(String namespace) {
    return List.of(Daemon.program("ip"), "netns", "exec", prefix + namespace);
  }

  private void add(String namespace) throws IOException {
    TestPrograms.run(List.of(Daemon.program("ip"), "netns", "add", prefix + namespace));
    namespaces.add(prefix + namespace);
    in(namespace, "ip link set lo up");
  }

  private void in(String namespace, String... commands) throws IOException {
    for (String command : commands) {
      TestPrograms.run(inside(namespace), (Object[]) command.split(" "));
    }
  }

  @AfterEach
  void removeNamespaces() throws IOException {
    for (String namespace : namespaces) {
      TestPrograms.run(List.of(Daemon.program("ip"), "netns", "delete", namespace));
    }
  }

  @Test
  void threeWorkersMoveThreeTimesTheBytesOfOne() throws Exception {
    assumeTrue(System.getProperty("user.name").equals("root"), "namespaces need root");
    add("hub");
    in(
        "hub",
        "ip link add hub type bridge",
        "ip addr add " + HUB + "/24 dev hub",
        "ip link set hub up");
    for (int n = 0; n < 3; n++) {
      add("w" + n);
      in(
          "hub",
          "ip link add to%d type veth peer name up0 netns %sw%1$d".formatted(n, prefix),
          "ip link set to" + n + " master hub up",
          "tc qdisc add dev to" + n + " " + CAP);
      in(
          "w" + n,
          "ip addr add 198.18.0." + (n + 2) + "/24 dev up0",
          "ip link set up0 up",
          "tc qdisc add dev up0 " + CAP);
    }
    try (TestBroker broker =
        new TestBroker(
            dir.resolve("broker"), inside("hub"), HUB, System.getProperty("java.class.path"))) {
      ObservedRun one = drill(broker, 1);
      ObservedRun three = drill(broker, 3);
      for (List<String> figure :
          List.of(List.of("backlog", "load.bytes"), List.of("recovery", "drain.bytes"))) {
        double alone = one.mean(figure.get(0), figure.get(1), 3);
        double together = three.mean(figure.get(0), figure.get(1), 3);
        System.out.printf(
            "%s: %.0f and %.0f, %.2f times%n", figure, alone, together, together / alone);
        assertThat(together / alone).as("%s", figure).isGreaterThan(2.7);
      }
    }
  }

  private ObservedRun drill(TestBroker broker, int workers) throws IOException {
    Path drill =
        Files.writeString(
            dir.resolve(workers + ".yaml"),
            """
            name: capped
            kafka: {bootstrap: '%s'}
            workers: %d
            workload:
              rate: 1k/s
              sizes: 10KB
              producers: 1
              producer: {buffer.memory: 1048576, batch.size: 65536}
              topics: {orders: {partitions: 6}}
            groups:
              reader: {consumers: 6, consumer: {fetch.max.bytes: 262144}, sink: {mode: none}}
            phases: [{backlog: {rate: max, until: %d, timeout: 2m}}, {recovery: {budget: 2m}}]
            """
                .formatted(broker.bootstrap, workers, 6000 * workers));
    ObservedRun run = new ObservedRun(dir.resolve("run" + workers));
    List<Lagdrill.Running> all = new ArrayList<>();
    try {
      all.add(Lagdrill.spawnUnder(inside("hub"), "run", drill, "--yes", "--out", run.path()));
      for (int n = 0; n < workers; n++) {
        all.add(
            Lagdrill.spawnUnder(inside("w" + n), "-Xmx400m", "worker", drill, "--name", "w" + n));
      }
      all.forEach(each -> each.finish().exits(0));
    } finally {
      all.forEach(Lagdrill.Running::close);
    }
    return run;
  }
}
