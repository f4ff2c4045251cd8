package io.lagdrill.workflow.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.testing.Certificate;
import io.lagdrill.testing.Daemon;
import io.lagdrill.testing.Eventually;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.TestPrograms;
import io.lagdrill.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A real API server takes the manifests, and what it stored is then run as plain processes. It
 * needs etcd, kube-apiserver and kubectl on the PATH.
 */
@Tag("slow")
class KubernetesIT {
  @TempDir Path dir;

  @Test
  void theApiServerAcceptsTheManifestsAndTheirCommandsCompleteADrill() throws Exception {
    Path drill =
        Lagdrill.drill(
            dir,
            "${KAFKA_BOOTSTRAP}",
            "${POSTGRES_URL}",
            """
            workers: 2
            workload: {rate: 2k/s, sizes: 200B, topics: {orders: {partitions: 4}}}
            groups: {billing: {consumers: 2}}
            phases: [{backlog: {until: 40k}}, {recovery: {budget: 6m}}]
            """);
    Lagdrill.Result printed =
        Lagdrill.run("kubernetes", drill, "--namespace", "drills", "--scale", "0.5", "--run", "q1")
            .exits(0);
    Path manifests = Files.writeString(dir.resolve("manifests.yaml"), printed.out());
    Map<String, JsonNode> stored = new HashMap<>();
    int etcdPort = Daemon.freePort();
    int port = Daemon.freePort();
    try (Daemon etcd = etcd(etcdPort);
        Daemon server = apiServer(port, etcdPort)) {
      List<String> kubectl =
          List.of(
              Daemon.program("kubectl"),
              "--kubeconfig=/dev/null",
              "--cache-dir=" + dir.resolve("cache"),
              "--server=https://127.0.0.1:" + port,
              "--certificate-authority=" + dir.resolve("server.crt"),
              "--token=test-token",
              "--warnings-as-errors");
      Eventually.holds(() -> TestPrograms.run(kubectl, "create", "namespace", "drills"));
      TestPrograms.run(
          kubectl, "label", "namespace", "drills", "pod-security.kubernetes.io/warn=restricted");
      System.out.println(TestPrograms.run(kubectl, "apply", "--validate=strict", "-f", manifests));
      new ObjectMapper()
          .readTree(TestPrograms.run(kubectl, "get", "-f", manifests, "-o", "json"))
          .get("items")
          .forEach(item -> stored.put(item.at("/metadata/name").asText(), item));
    }

    Path mounted = Files.createDirectories(dir.resolve("etc/lagdrill/drill"));
    Files.writeString(
        mounted.resolve("drill.yaml"), stored.get("lagdrill-test").at("/data/drill.yaml").asText());
    Files.setPosixFilePermissions(
        Files.writeString(
            Files.createDirectories(dir.resolve("bin")).resolve("lagdrill"),
            "#!/bin/sh\nexec '%s' -XX:TieredStopAtLevel=1 io.lagdrill.cli.Main \"$@\"\n"
                .formatted(ProcessHandle.current().info().command().orElseThrow())),
        PosixFilePermissions.fromString("rwx------"));
    List<Lagdrill.Running> pods = new ArrayList<>();
    try {
      for (String job : List.of("lagdrill-test-coordinator", "lagdrill-test-worker")) {
        JsonNode spec = stored.get(job).get("spec");
        for (int index = 0; index < spec.path("completions").asInt(1); index++) {
          pods.add(pod(spec.at("/template/spec/containers/0"), index));
        }
      }
      assertThat(pods).hasSize(3).allSatisfy(pod -> pod.finish().exits(0));
    } finally {
      pods.forEach(Lagdrill.Running::close);
    }
    ObservedRun run = new ObservedRun(dir.resolve("runs/q1"));
    assertThat(run.storedAll("billing").stored()).isEqualTo(20_000);
    assertThat(run.record().progress().tallies().keySet())
        .map(name -> name.substring(0, 8))
        .containsExactly("worker-0", "worker-1");
  }

  /** Does what a kubelet would, with the mounts moved into the test's directory. */
  private Lagdrill.Running pod(JsonNode container, int index) throws IOException {
    List<String> command = new ArrayList<>(List.of("env"));
    for (JsonNode word : container.get("command")) {
      command.add(
          word.asText()
              .replace("$(JOB_COMPLETION_INDEX)", Integer.toString(index))
              .replaceAll(
                  "/(etc/lagdrill|runs)/", Matcher.quoteReplacement(dir.toString()) + "$0"));
    }
    ProcessBuilder builder = new ProcessBuilder(command);
    Map<String, String> secret =
        Map.of(
            "KAFKA_BOOTSTRAP", TestServers.shared().bootstrap(),
            "POSTGRES_URL", TestServers.shared().postgresUrl());
    Map<String, String> environment = builder.environment();
    environment.clear();
    environment.put("PATH", dir.resolve("bin") + ":/usr/bin:/bin");
    environment.put("CLASSPATH", System.getProperty("java.class.path"));
    for (JsonNode variable : container.get("env")) {
      environment.put(
          variable.get("name").asText(),
          secret.get(variable.at("/valueFrom/secretKeyRef/key").asText()));
    }
    return Lagdrill.watch(builder.start());
  }

  private Daemon etcd(int port) throws IOException {
    return Daemon.start(
        dir,
        port,
        Daemon.program("etcd"),
        "--listen-client-urls=http://127.0.0.1:" + port,
        "--advertise-client-urls=http://127.0.0.1:" + port,
        "--listen-peer-urls=http://127.0.0.1:" + Daemon.freePort());
  }

  private Daemon apiServer(int port, int etcdPort) throws Exception {
    Certificate certificate = Certificate.create(dir);
    Files.writeString(dir.resolve("tokens.csv"), "test-token,admin,1,system:masters\n");
    return Daemon.start(
        dir,
        port,
        Daemon.program("kube-apiserver"),
        "--etcd-servers=http://127.0.0.1:" + etcdPort,
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--secure-port=" + port,
        "--tls-cert-file=" + certificate.pem(),
        "--tls-private-key-file=" + certificate.keyPem(),
        "--token-auth-file=tokens.csv",
        "--service-account-issuer=https://127.0.0.1",
        "--service-account-key-file=" + certificate.pem(),
        "--service-account-signing-key-file=" + certificate.keyPem());
  }
}
