package io.lagdrill.runtime.probe;

import static java.util.stream.Collectors.joining;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.infra.http.HttpEndpoint;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Scrapes the node_exporter on one broker's host. */
final class NodeExporterSource implements SignalSource, BrokerHostInfo {
  /** A full scrape runs dozens of collectors, which is too much to ask every second. */
  private static final String COLLECTORS =
      Stream.of("cpu", "meminfo", "diskstats", "filesystem", "netdev", "netstat", "time")
          .map(collector -> "collect%5B%5D=" + collector)
          .collect(joining("&"));

  private final HttpEndpoint endpoint;
  private final Duration maxAge;
  private final HostSignals host;
  private String parameters = COLLECTORS;

  private NodeExporterSource(HttpEndpoint endpoint, List<LogDir> logDirs, Duration maxAge)
      throws InterruptedException {
    this.endpoint = endpoint;
    this.maxAge = maxAge;
    host = new HostSignals(scrape(), logDirs);
    if (host.signals().isEmpty()) {
      throw new DrillException("it serves none of node_exporter's metrics");
    }
  }

  static List<SignalSource> discover(DiscoveryContext context) {
    return DiscoveryContext.forEveryBroker(
        context.metrics().nodeExporters(), address -> attempt(context, address));
  }

  private static CompletableFuture<SignalSource> attempt(DiscoveryContext context, String address) {
    List<LogDir> logDirs = context.logDirs();
    try {
      HttpEndpoint endpoint = new HttpEndpoint(address, null);
      return context.attempt(
          nameOf(endpoint), () -> new NodeExporterSource(endpoint, logDirs, context.maxAge()));
    } catch (DrillException malformed) {
      return CompletableFuture.completedFuture(UnavailableSource.of("a node_exporter", malformed));
    }
  }

  private HostScrape scrape() throws InterruptedException {
    String path = endpoint.path().matches("/?") ? "/metrics" : endpoint.path();
    HttpResponse<String> response =
        endpoint.get(path, parameters, maxAge, HttpResponse.BodyHandlers.ofString());
    if ((response.statusCode() == 400 || response.statusCode() == 404) && !parameters.isEmpty()) {
      // One of those collectors is switched off, or this is a proxy that takes no parameters.
      parameters = "";
      return scrape();
    }
    if (response.statusCode() != 200) {
      throw HttpEndpoint.statusError(response);
    }
    return HostScrape.parse(response.body());
  }

  @Override
  public Map<String, Reading> read(double elapsed) throws InterruptedException {
    HostScrape scrape = scrape();
    double time = scrape.sum(HostScrape.TIME);
    return host.read(scrape, Double.isNaN(time) ? System.nanoTime() / 1e9 : time, elapsed);
  }

  @Override
  public OptionalLong memoryBytes() {
    return host.memoryBytes();
  }

  private static String nameOf(HttpEndpoint endpoint) {
    return "node_exporter at " + endpoint.hostAndPort();
  }

  @Override
  public String name() {
    return nameOf(endpoint);
  }

  @Override
  public String kind() {
    return "node_exporter";
  }

  @Override
  public String origin(String signal) {
    return kind() + host.detail(signal);
  }

  @Override
  public Set<String> signals() {
    return host.signals();
  }

  @Override
  public Duration maxAge() {
    return maxAge;
  }
}
