package io.lagdrill.runtime.probe;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Seconds;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The brokers' hosts, through a Prometheus that scrapes their node_exporters.
 *
 * <p>It fetches each scrape as it arrives, instead of asking for a {@code rate()}, whose window
 * would have to be guessed and would hide how old the newest sample is.
 */
final class PrometheusHostSource implements SignalSource, BrokerHostInfo {
  private static final int MAX_HOSTS = 200;

  private final PrometheusClient prometheus;
  private final String matchers;
  private final Duration maxAge;
  private final Map<String, Scraped> hosts = new TreeMap<>();
  private final Set<String> signals = new HashSet<>();

  private static final class Scraped {
    final HostSignals host;
    double time = Double.NEGATIVE_INFINITY;
    Map<String, Reading> readings = Map.of();

    Scraped(HostSignals host) {
      this.host = host;
    }
  }

  PrometheusHostSource(
      PrometheusClient prometheus, @Nullable String selector, List<LogDir> logDirs, Duration maxAge)
      throws InterruptedException {
    this.prometheus = prometheus;
    this.maxAge = maxAge;
    matchers = requireNonNullElse(selector, "").strip().replaceAll("^\\{|,?\\s*\\}$|,$", "");
    List<PrometheusClient.Sample> newest = prometheus.now(scrapeTimes());
    if (newest.isEmpty() || newest.size() > MAX_HOSTS) {
      throw new DrillException(
          "%d hosts have node_exporter's metrics under {%s}; let metrics.prometheus.selector pick the brokers'"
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
      hosts.put(instance, new Scraped(host));
    }
  }

  int count() {
    return hosts.size();
  }

  /** Whichever collectors are switched on, a host is likely to have one of these. */
  private String scrapeTimes() {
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
    for (PrometheusClient.Sample sample : prometheus.at(time, promql)) {
      Map<String, String> own = new HashMap<>(sample.labels());
      own.keySet().retainAll(Set.of("__name__", "cpu", "mode", "device", "mountpoint", "name"));
      if (seen.add(own)) {
        scrape.add(own.getOrDefault("__name__", ""), own, sample.value());
      }
    }
    return scrape;
  }

  @Override
  public Map<String, Reading> read(double elapsed) throws InterruptedException {
    for (PrometheusClient.Sample newest : prometheus.now(scrapeTimes())) {
      String instance = instanceOf(newest);
      Scraped scraped = hosts.get(instance);
      double time = newest.value();
      if (scraped != null && time > scraped.time) {
        if (scraped.readings.isEmpty()) {
          prime(instance, scraped.host, time);
        }
        scraped.readings =
            scraped.host.read(fetch(instance, time), time, elapsed - (newest.time() - time));
        scraped.time = time;
      }
    }
    for (Scraped scraped : hosts.values()) {
      // A rate spans one scrape interval. A host that has missed two scrapes has no current
      // reading.
      if (scraped.readings.values().stream()
          .anyMatch(
              rate ->
                  rate.to() > rate.from()
                      && elapsed - rate.to() > 2 * (rate.to() - rate.from()) + 2)) {
        return Map.of();
      }
    }
    return WorstReading.ofAll(hosts.values().stream().map(scraped -> scraped.readings).toList());
  }

  /** Feeds it the scrape before, so that guards have a rate from the drill's first second. */
  private void prime(String instance, HostSignals host, double time) throws InterruptedException {
    for (PrometheusClient.Sample earlier : prometheus.at(time - 0.002, scrapeTimes())) {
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
