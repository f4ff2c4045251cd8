package io.lagdrill.runtime.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.MetricsSpec;
import io.lagdrill.drill.Secret;
import io.lagdrill.infra.http.HttpEndpoint;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Sends instant queries to Prometheus, or to any server that has its HTTP API. */
final class PrometheusClient {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final HttpEndpoint endpoint;

  /** One series of an answer, and the time on the server's clock that it was evaluated for. */
  record Sample(Map<String, String> labels, double time, double value) {}

  PrometheusClient(MetricsSpec.Prometheus spec) {
    Secret bearer = spec.bearer();
    Secret password = spec.password();
    String authorization = null;
    if (bearer != null) {
      authorization = "Bearer " + bearer.reveal().strip();
    } else if (spec.user() != null) {
      authorization =
          HttpEndpoint.basicAuth(spec.user() + ":" + (password == null ? "" : password.reveal()));
    }
    endpoint = new HttpEndpoint(spec.url().reveal(), authorization);
  }

  String name() {
    return "Prometheus at " + endpoint.hostAndPort();
  }

  List<Sample> query(String promql) throws InterruptedException {
    return send("query=" + URLEncoder.encode(promql, UTF_8));
  }

  List<Sample> queryAt(double time, String promql) throws InterruptedException {
    return send(
        "query="
            + URLEncoder.encode(promql, UTF_8)
            + String.format(Locale.ROOT, "&time=%.3f", time));
  }

  private List<Sample> send(String parameters) throws InterruptedException {
    String path = endpoint.path().replaceFirst("/+$", "") + "/api/v1/query";
    HttpResponse<String> response =
        endpoint.get(path, parameters, TIMEOUT, HttpResponse.BodyHandlers.ofString());
    JsonNode body;
    try {
      body = JSON.readTree(response.body());
    } catch (JsonProcessingException notJson) {
      body = JSON.missingNode();
    }
    if (response.statusCode() == 400 || response.statusCode() == 422) {
      throw new DrillException(
          "it rejects the query: " + body.path("error").asText("no reason given"));
    }
    if (response.statusCode() != 200) {
      throw HttpEndpoint.statusError(response);
    }
    JsonNode result = body.at("/data/result");
    return switch (body.at("/data/resultType").asText()) {
      case "scalar" -> List.of(sample(JSON.missingNode(), result));
      case "vector" ->
          result
              .valueStream()
              .map(series -> sample(series.path("metric"), series.path("value")))
              .toList();
      case "" ->
          throw new DrillException(
              "its response is not from the Prometheus API; give the server's base URL");
      default -> throw new DrillException("the query must give an instant vector or a scalar");
    };
  }

  private static Sample sample(JsonNode metric, JsonNode point) {
    Map<String, String> labels = new HashMap<>();
    metric.forEachEntry((name, value) -> labels.put(name, value.asText()));
    return new Sample(
        labels, point.path(0).asDouble(), HostScrape.number(point.path(1).asText("NaN")));
  }
}
