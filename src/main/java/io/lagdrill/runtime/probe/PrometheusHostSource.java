package io.lagdrill.runtime.probe;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.MetricsSpec;
import io.lagdrill.infra.kafka.KafkaAccess;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * Reads the brokers' hosts through a Prometheus that scrapes their node_exporters.
 *
 * <p>It fetches each scrape as it arrives, instead of asking for a {@code rate()}, whose window
 * would have to be guessed and would hide how old the newest sample is.
 */
final class PrometheusHostSource implements SignalSource, BrokerHostInfo {
  private static final int MAX_HOSTS = 200;

  private final PrometheusClient prometheus;
  private final String matchers;
  private final Duration maxAge;
  private final Map<String, ScrapedHost> hosts = new TreeMap<>();
  private final Set<String> signals = new HashSet<>();

  private static final class ScrapedHost {
    final HostSignals host;
    double time = Double.NEGATIVE_INFINITY;
    Map<String, Reading> readings = Map.of();

    ScrapedHost(HostSignals host) {
      this.host = host;
    }

    /** A rate spans one scrape interval, so its length tells when the next scrapes were due. */
    boolean hasMissedTwoScrapes(double elapsed) {
      return readings.values().stream()
          .anyMatch(rate ->
              rate.to() > rate.from() && elapsed - rate.to() > 2 * (rate.to() - rate.from()) + 2);
    }
  }

  private PrometheusHostSource(
      PrometheusClient prometheus, @Nullable String selector, List<LogDir> logDirs, Duration maxAge)
      throws InterruptedException {
    this.prometheus = prometheus;
    this.maxAge = maxAge;
    matchers = requireNonNullElse(selector, "").strip().replaceAll("^\\{|,?\\s*\\}$|,$", "");
    List<PrometheusClient.Sample> newest = prometheus.query(scrapeTimesQuery());
    if (newest.isEmpty() || newest.size() > MAX_HOSTS) {
      throw new DrillException(
          "%d hosts have node_exporter's metrics under {%s}; set metrics.prometheus.selector to match only the brokers' hosts"
              .formatted(newest.size(), matchers));
    }
    for (PrometheusClient.Sample scrape : newest) {
      String instance = instanceOf(scrape);
      double age = scrape.time() - scrape.value();
      if (age > Seconds.of(maxAge)) {
        throw new DrillException(
            "its newest sample of %s is %s old, over the max_age of %s"
                .formatted(instance, HumanFormat.seconds(age), HumanFormat.duration(maxAge)));
      }
      HostSignals host = new HostSignals(fetch(instance, scrape.value()), logDirs);
      if (hosts.isEmpty()) {
        signals.addAll(host.signals());
      }
      signals.retainAll(host.signals());
      hosts.put(instance, new ScrapedHost(host));
    }
  }

  static List<SignalSource> discover(DiscoveryContext context) {
    MetricsSpec.Prometheus spec = context.metrics().prometheus();
    // With node_exporters and no selector, Prometheus serves only the user's own queries.
    if (spec == null || (spec.selector() == null && !context.metrics().nodeExporters().isEmpty())) {
      return List.of();
    }
    List<LogDir> logDirs = context.logDirs();
    Callable<SignalSource> opener =
        () -> {
          PrometheusHostSource source =
              new PrometheusHostSource(
                  new PrometheusClient(spec), spec.selector(), logDirs, spec.maxAge());
          if (spec.selector() == null) {
            source.requireOnlyBrokerHosts(context.servers().kafka());
          }
          return source;
        };
    return List.of(context.attempt("metrics.prometheus", opener).join());
  }

  /** If there are more hosts than brokers, some of the readings would not be a broker's. */
  private void requireOnlyBrokerHosts(KafkaAccess kafka) {
    try (Admin admin = kafka.admin()) {
      int brokers = KafkaAccess.await(admin.describeCluster().nodes(), "list the brokers").size();
      if (hosts.size() > brokers) {
        throw new DrillException(
            "it scrapes %d hosts, and the cluster has %s; set metrics.prometheus.selector to match only the brokers' hosts"
                .formatted(hosts.size(), HumanFormat.countOf(brokers, "broker")));
      }
    }
  }

  /**
   * Returns a query for the time of each host's last scrape. It tries three metrics, because any
   * one collector may be switched off.
   */
  private String scrapeTimesQuery() {
    return Stream.of(HostScrape.MEMORY, HostScrape.IO_TIME, HostScrape.CPU)
        .map(metric -> "max by (instance) (timestamp(" + metric + "{" + matchers + "}))")
        .collect(joining(" or "));
  }

  private static String instanceOf(PrometheusClient.Sample sample) {
    return sample.labels().getOrDefault("instance", "");
  }

  private HostScrape fetch(String instance, double time) throws InterruptedException {
    String quoted = instance.replace("\\", "\\\\").replace("\"", "\\\"");
    String promql =
        "{__name__=~\"%s\",instance=\"%s\",%s}"
            .formatted(String.join("|", HostScrape.NAMES), quoted, matchers);
    HostScrape scrape = new HostScrape();
    // Two jobs may scrape one host, and its figures must not be added twice.
    Set<Map<String, String>> seen = new HashSet<>();
    for (PrometheusClient.Sample sample : prometheus.queryAt(time, promql)) {
      Map<String, String> labels = new HashMap<>(sample.labels());
      labels.keySet().retainAll(Set.of("__name__", "cpu", "mode", "device", "mountpoint", "name"));
      if (seen.add(labels)) {
        scrape.add(labels.getOrDefault("__name__", ""), labels, sample.value());
      }
    }
    return scrape;
  }

  @Override
  public Map<String, Reading> read(double elapsed) throws InterruptedException {
    for (PrometheusClient.Sample newest : prometheus.query(scrapeTimesQuery())) {
      String instance = instanceOf(newest);
      ScrapedHost scraped = hosts.get(instance);
      double time = newest.value();
      if (scraped != null && time > scraped.time) {
        if (scraped.readings.isEmpty()) {
          readPreviousScrape(instance, scraped.host, time);
        }
        scraped.readings =
            scraped.host.read(fetch(instance, time), time, elapsed - (newest.time() - time));
        scraped.time = time;
      }
    }
    for (ScrapedHost scraped : hosts.values()) {
      if (scraped.hasMissedTwoScrapes(elapsed)) {
        return Map.of();
      }
    }
    return WorstReading.ofAll(hosts.values().stream().map(scraped -> scraped.readings).toList());
  }

  /** Reads the previous scrape first, so that guards have a rate from the drill's first second. */
  private void readPreviousScrape(String instance, HostSignals host, double time)
      throws InterruptedException {
    for (PrometheusClient.Sample earlier : prometheus.queryAt(time - 0.002, scrapeTimesQuery())) {
      if (instanceOf(earlier).equals(instance)) {
        host.read(fetch(instance, earlier.value()), earlier.value(), 0);
      }
    }
  }

  @Override
  public OptionalLong memoryBytes() {
    return hosts.values().stream()
        .flatMapToLong(scraped -> scraped.host.memoryBytes().stream())
        .min();
  }

  @Override
  public String name() {
    return prometheus.name();
  }

  @Override
  public String origin(String signal) {
    return hosts.values().stream()
        .map(scraped -> scraped.host.detail(signal))
        .distinct()
        .collect(
            joining(
                "", name() + ", " + hosts.size() + (hosts.size() == 1 ? " host" : " hosts"), ""));
  }

  @Override
  public Set<String> signals() {
    return signals;
  }

  @Override
  public Duration maxAge() {
    return maxAge;
  }
}
