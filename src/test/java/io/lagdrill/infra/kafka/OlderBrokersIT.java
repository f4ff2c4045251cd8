package io.lagdrill.infra.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.testing.Daemon;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.TestBroker;
import io.lagdrill.testing.TestPrograms;
import io.lagdrill.testing.TestServers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fetches older brokers with Maven, and drills on them. */
@Tag("slow")
class OlderBrokersIT {
  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(strings = {"3.0.2", "3.9.1"})
  void aDrillWithAWorkerPassesAndIsCleanedUp(String release) throws Exception {
    Path pom =
        Files.writeString(
            dir.resolve("pom.xml"),
            """
            <project>
              <modelVersion>4.0.0</modelVersion>
              <groupId>test</groupId><artifactId>broker</artifactId><version>1</version>
              <dependencies><dependency>
                <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>%s</version>
              </dependency></dependencies>
            </project>
            """
                .formatted(release));
    TestPrograms.run(
        List.of(Daemon.program("mvn")), "-B", "-q", "-f", pom, "dependency:copy-dependencies");
    try (TestBroker broker =
        new TestBroker(
            dir.resolve("broker"), List.of(), "127.0.0.1", dir + "/target/dependency/*")) {
      Path drill =
          Lagdrill.drill(
              dir,
              broker.bootstrap,
              TestServers.shared().postgresUrl(),
              """
              workers: 1
              workload: {rate: 2k/s, sizes: 200B, topics: {orders: {partitions: 4}}}
              groups: {billing: {consumers: 2}}
              phases: [{backlog: {until: 10k, timeout: 2m}}, {recovery: {budget: 2m}}]
              """);
      ObservedRun run = new ObservedRun(dir.resolve("run"));
      Lagdrill.Running worker = Lagdrill.start("worker", drill, "--wait", "2m");

      Lagdrill.Result result = Lagdrill.run("run", drill, "--yes", "--out", run.path()).exits(0);

      worker.finish().exits(0);
      assertThat(run.storedAll("billing").stored()).isEqualTo(10_000);
      assertThat(run.record().cleaned()).as(result.err()).isTrue();
    }
  }
}
