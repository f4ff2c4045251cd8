package io.lagdrill.drill.file;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.core.unit.UnitParser;
import io.lagdrill.drill.ChangeWindow;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.KafkaSpec;
import io.lagdrill.drill.MetricsSpec;
import io.lagdrill.drill.RegistrySpec;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.SecretRedactor;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the addresses of servers and signal sources. No message repeats an address, since it may
 * hold a secret.
 */
final class ServerChecks {
  private static final String HOST_PORT = "(?:[\\p{L}\\d._-]++|\\[[\\w:.%]++]):\\d{1,5}";

  private ServerChecks() {}

  static void check(Drill drill, ValidationErrors errors) {
    KafkaSpec kafka = drill.kafka();
    bootstrap("kafka.bootstrap", kafka.bootstrap(), errors);
    DrillChecks.requireAbsoluteRate("kafka.capacity", kafka.capacity(), errors);
    errors.require(
        !Rate.MAX.equals(kafka.capacity()), "kafka.capacity", "a capacity is a figure, not max");
    registry("kafka.registry", kafka.registry(), errors);
    if (drill.mirror() != null) {
      bootstrap("mirror.bootstrap", drill.mirror().bootstrap(), errors);
      registry("mirror.registry", drill.mirror().registry(), errors);
    }
    if (drill.control() != null) {
      bootstrap("control.bootstrap", drill.control().bootstrap(), errors);
      errors.require(
          drill.workers() > 0, "control", "control carries orders to workers, and workers is 0");
    }
    url(
        "postgres.url",
        drill.postgres().url(),
        "(?:jdbc:postgresql|postgres(?:ql)?)",
        "postgresql://USER:PASSWORD@HOST:5432/DATABASE",
        errors);
    webUrl("notify", drill.webhook(), errors);
    ChangeWindow window = drill.window();
    errors.require(
        window == null || window.to().isAfter(window.from()),
        "window",
        "the window ends before it starts");
    String prefix = drill.topicPrefix();
    errors.require(
        prefix == null || prefix.matches("[A-Za-z0-9._-]{1,40}"),
        "topic_prefix",
        "topic_prefix takes up to 40 of the characters A-Z a-z 0-9 . _ -");
    metrics(drill.metrics(), errors);
  }

  private static void registry(
      String path, @Nullable RegistrySpec registry, ValidationErrors errors) {
    if (registry != null) {
      webUrl(path + ".url", registry.url(), errors);
      errors.require(
          registry.bearer() == null || registry.user() == null,
          path,
          "give the registry a bearer or a user, not both");
      errors.require(
          registry.password() == null || registry.user() != null,
          path + ".password",
          "a password needs a user");
      errors.require(
          registry.caFile() == null || Files.isRegularFile(registry.caFile()),
          path + ".ca_file",
          registry.caFile() + " does not exist");
    }
  }

  private static void bootstrap(String path, @Nullable String brokers, ValidationErrors errors) {
    errors.require(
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

  private static void metrics(MetricsSpec metrics, ValidationErrors errors) {
    for (int i = 0; i < metrics.nodeExporters().size(); i++) {
      String exporter = metrics.nodeExporters().get(i);
      errors.require(
          isHostAndPort(exporter) || exporter.matches("https?://\\S+"),
          "metrics.node_exporters." + i,
          "a node_exporter is HOST:PORT or a URL");
    }
    MetricsSpec.Prometheus prometheus = metrics.prometheus();
    if (prometheus != null) {
      webUrl("metrics.prometheus.url", prometheus.url(), errors);
      errors.require(
          prometheus.bearer() == null || prometheus.user() == null,
          "metrics.prometheus",
          "give prometheus a bearer or a user, not both");
    }
    MetricsSpec.Jmx jmx = metrics.jmx();
    errors.require(
        jmx == null
            || (!jmx.brokers().isEmpty()
                && jmx.brokers().stream().allMatch(ServerChecks::isHostAndPort)),
        "metrics.jmx.brokers",
        "jmx needs \"brokers\", each as HOST:PORT");
    metrics
        .signals()
        .forEach((name, signal) -> customSignal(name, signal, prometheus != null, errors));
  }

  private static void customSignal(
      String name, MetricsSpec.CustomSignal signal, boolean prometheus, ValidationErrors errors) {
    String path = "metrics.signals." + name;
    errors.require(
        name.matches("\\p{L}[\\p{L}\\p{M}\\d_.-]{0,99}"),
        path,
        "a signal's name starts with a letter, and holds only letters, digits and . _ -");
    errors.require(
        Signal.named(name).isEmpty()
            && !name.matches(
                "elapsed|time|phase|rebalances|throttled|(group|gauge|recovery|breaker)\\..*"),
        path,
        UnitParser.quote(name) + " is the name of one of lagdrill's own figures");
    errors.require(
        Stream.of(signal.promql(), signal.sql(), signal.http()).filter(Objects::nonNull).count()
            == 1,
        path,
        "a signal takes exactly one of promql, sql and http");
    errors.require(
        signal.promql() == null || prometheus || errors.isBroken("metrics.prometheus"),
        path + ".promql",
        "promql needs metrics.prometheus");
    webUrl(path + ".http", signal.http(), errors);
  }

  static void webUrl(String path, @Nullable Secret url, ValidationErrors errors) {
    url(path, url, "https?", "https://HOST/PATH", errors);
  }

  private static void url(
      String path, @Nullable Secret url, String scheme, String form, ValidationErrors errors) {
    if (url != null && url.reveal().contains(SecretRedactor.HIDDEN)) {
      errors.at(path, path + " was a secret and is not recorded here; give it again");
    } else {
      errors.require(
          url == null || url.reveal().matches(scheme + "://.+"),
          path,
          path + " takes a URL like " + form);
    }
  }
}
