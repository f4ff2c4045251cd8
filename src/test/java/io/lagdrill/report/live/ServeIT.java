package io.lagdrill.report.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.testing.Daemon;
import io.lagdrill.testing.Eventually;
import io.lagdrill.testing.Monitoring;
import io.lagdrill.testing.ObservedRun;
import io.lagdrill.testing.TestPrograms;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServeIT {
  private final HttpClient http = HttpClient.newHttpClient();

  @TempDir Path dir;

  private HttpResponse<String> send(String method, String url) throws Exception {
    return http.send(
        HttpRequest.newBuilder(URI.create(url))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  @Test
  void itServesThePageAndEveryMetricThatTheDashboardQueries() throws Exception {
    List<String> queried =
        new ObjectMapper()
            .readTree(Path.of("compose/grafana/dashboards/lagdrill.json").toFile())
            .findValuesAsText("expr");
    int port = Daemon.freePort();
    int exporterPort = Daemon.freePort();
    String url = "http://127.0.0.1:" + port;
    Path drill =
        Lagdrill.drill(
            dir,
            """
            metrics: {node_exporters: ['127.0.0.1:%d']}
            workload: {rate: 200/s, sizes: 200B, topics: {orders: {partitions: 2}}}
            groups: {billing: {}}
            phases: [{steady: {for: 5m}}]
            """
                .formatted(exporterPort));
    ObservedRun run = new ObservedRun(dir.resolve("run"));
    try (Daemon exporter = Monitoring.exporter(dir, exporterPort)) {
      Lagdrill.Running live =
          Lagdrill.start("run", drill, "--yes", "--out", run.path(), "--serve", port);
      try {
        live.await("the drill", () -> run.into("steady", 2));
        Eventually.holds(() ->
            assertThat(
                    send("GET", url + "/metrics")
                        .body()
                        .lines()
                        .map(line -> line.split("\\{", 2)[0]))
                .containsAll(queried));
        Path scrape =
            Files.writeString(dir.resolve("scrape"), send("GET", url + "/metrics").body());
        TestPrograms.run(
            List.of("sh", "-c", "\"$0\" check metrics <\"$1\""),
            Daemon.program("promtool"),
            scrape);
        assertThat(send("GET", url).body())
            .contains("data-live", "Phase 1 of 1: steady", "data-charts");
        assertThat(send("POST", url).statusCode()).isEqualTo(405);
        assertThat(send("GET", url + "/drill.yaml").statusCode()).isEqualTo(404);
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
          socket
              .getOutputStream()
              .write("GET / HTTP/1.0\r\nHost: other.example\r\n\r\n".getBytes(UTF_8));
          assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
              .startsWith("HTTP/1.1 403");
        }
        assertThat(Lagdrill.run("run", drill, "--yes", "--serve", port).exits(2).err())
            .contains("cannot listen");
      } finally {
        Lagdrill.run("ctl", run.path(), "abort");
      }
      live.finish().exits(3);
      Lagdrill.run("clean", run.path()).exits(0);
    }
  }
}
