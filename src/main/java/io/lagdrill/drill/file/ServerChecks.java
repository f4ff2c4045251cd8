package io.lagdrill.drill.file;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.KafkaSpec;
import io.lagdrill.drill.Metrics;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.Window;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Rate;
import io.lagdrill.unit.Typed;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The addresses of servers and of the sources of signals. No message repeats one. */
final class ServerChecks {
  private static final String HOST_PORT = "(?:[\\p{L}\\d._-]++|\\[[\\w:.%]++]):\\d{1,5}";

  private ServerChecks() {}

  static void check(Drill drill, Problems problems) {
    KafkaSpec kafka = drill.kafka();
    bootstrap("kafka.bootstrap", kafka.bootstrap(), problems);
    Checks.absolute("kafka.capacity", kafka.capacity(), problems);
    problems.require(
        !Rate.MAX.equals(kafka.capacity()), "kafka.capacity", "a capacity is a figure, not max");
    if (drill.control() != null) {
      bootstrap("control.bootstrap", drill.control().bootstrap(), problems);
      problems.require(
          drill.workers() > 0, "control", "control carries orders to workers, and workers is 0");
    }
    url(
        "postgres.url",
        drill.postgres().url(),
        "(?:jdbc:postgresql|postgres(?:ql)?)",
        "postgresql://USER:PASSWORD@HOST:5432/DATABASE",
        problems);
    web("notify", drill.webhook(), problems);
    Window window = drill.window();
    problems.require(
        window == null || window.to().isAfter(window.from()),
        "window",
        "the window ends before it starts");
    String prefix = drill.topicPrefix();
    problems.require(
        prefix == null || prefix.matches("[A-Za-z0-9._-]{1,40}"),
        "topic_prefix",
        "topic_prefix takes up to 40 of the characters A-Z a-z 0-9 . _ -");
    metrics(drill.metrics(), problems);
  }

  private static void bootstrap(String path, @Nullable String brokers, Problems problems) {
    problems.require(
        brokers == null
            || Arrays.stream(brokers.split(","))
                .allMatch(broker -> isHostAndPort(broker.strip().replaceFirst("^\\w+://", ""))),
        path,
        path + " takes HOST:PORT, several with commas between them");
  }

  private static boolean isHostAndPort(String address) {
    return address.matches(HOST_PORT)
        && Integer.parseInt(address.substring(address.lastIndexOf(':') + 1)) <= 65_535;
  }

  private static void metrics(Metrics metrics, Problems problems) {
    for (int i = 0; i < metrics.nodeExporters().size(); i++) {
      String exporter = metrics.nodeExporters().get(i);
      problems.require(
          isHostAndPort(exporter) || exporter.matches("https?://\\S+"),
          "metrics.node_exporters." + i,
          "a node_exporter is HOST:PORT or a URL");
    }
    Metrics.Prometheus prometheus = metrics.prometheus();
    if (prometheus != null) {
      web("metrics.prometheus.url", prometheus.url(), problems);
      problems.require(
          prometheus.bearer() == null || prometheus.user() == null,
          "metrics.prometheus",
          "give prometheus a bearer or a user, not both");
    }
    Metrics.Jmx jmx = metrics.jmx();
    problems.require(
        jmx == null
            || (!jmx.brokers().isEmpty()
                && jmx.brokers().stream().allMatch(ServerChecks::isHostAndPort)),
        "metrics.jmx.brokers",
        "jmx needs \"brokers\", each as HOST:PORT");
    metrics.signals().forEach((name, own) -> ownSignal(name, own, prometheus != null, problems));
  }

  private static void ownSignal(
      String name, Metrics.OwnSignal own, boolean prometheus, Problems problems) {
    String path = "metrics.signals." + name;
    problems.require(
        name.matches("\\p{L}[\\p{L}\\p{M}\\d_.-]{0,99}"),
        path,
        "a signal's name starts with a letter, and holds only letters, digits and . _ -");
    problems.require(
        Signal.named(name).isEmpty()
            && !name.matches(
                "elapsed|time|phase|rebalances|throttled|(group|gauge|recovery|breaker)\\..*"),
        path,
        Typed.quote(name) + " is the name of one of lagdrill's own figures");
    problems.require(
        Stream.of(own.promql(), own.sql(), own.http()).filter(Objects::nonNull).count() == 1,
        path,
        "a signal takes exactly one of promql, sql and http");
    problems.require(
        own.promql() == null || prometheus || problems.isBroken("metrics.prometheus"),
        path + ".promql",
        "promql needs metrics.prometheus");
    web(path + ".http", own.http(), problems);
  }

  private static void web(String path, @Nullable Secret url, Problems problems) {
    url(path, url, "https?", "https://HOST/PATH", problems);
  }

  private static void url(
      String path, @Nullable Secret url, String scheme, String form, Problems problems) {
    if (url != null && url.reveal().contains(Secrets.HIDDEN)) {
      problems.at(path, path + " was a secret and is not recorded here; give it again");
    } else {
      problems.require(
          url == null || url.reveal().matches(scheme + "://.+"),
          path,
          path + " takes a URL like " + form);
    }
  }
}
