package io.lagdrill.report.html;

import io.lagdrill.analysis.run.RunView;
import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.journal.EnvironmentInfo;
import io.lagdrill.report.text.ReportFormats;
import java.util.LinkedHashMap;
import java.util.Map;

/** Adds to a run's page the servers, clients and settings that its figures were measured with. */
public record SettingsSection(RunView view) {
  void addTo(Page page) {
    page.heading("Rig and settings");
    page.add(pairs("Part", "As found", rig()));
    EnvironmentInfo environment = view.stored().environment();
    page.add(
        pairs("Signal", "Obtained from", environment == null ? Map.of() : environment.origins())
            .foldedBehind("Where each signal came from"));
    page.add(
        pairs("Setting", "Value", DrillLoader.flat(view.drill()))
            .foldedBehind("Every setting, defaults included"));
  }

  /** Describes each server and the clients, keyed by the name of the part. */
  public Map<String, String> rig() {
    Map<String, String> parts = new LinkedHashMap<>();
    EnvironmentInfo environment = view.stored().environment();
    if (environment != null) {
      EnvironmentInfo.Kafka kafka = environment.kafka();
      parts.put(
          "Kafka",
          "%s %s%s"
              .formatted(
                  HumanFormat.countOf(kafka.brokers(), "broker"),
                  view.drill().kafka().sandboxed() ? "in the sandbox" : "at " + kafka.bootstrap(),
                  kafka.memoryBytes() == null
                      ? ""
                      : ", " + HumanFormat.bytes((double) kafka.memoryBytes()) + " of memory"));
      kafka
          .topics()
          .forEach((name, topic) ->
              parts.put(
                  "Topic " + name,
                  "%s, %s, messages of %s on average"
                      .formatted(
                          HumanFormat.countOf(topic.leaders().size(), "partition"),
                          HumanFormat.countOf(topic.replication(), "replica"),
                          HumanFormat.bytes(view.drill().workload().sizesOf(name).meanBytes()))));
      EnvironmentInfo.Postgres postgres = environment.postgres();
      if (postgres != null) {
        parts.put(
            "Postgres",
            "%s %s, durability %s, %d connections at most"
                .formatted(
                    postgres.version(),
                    view.drill().postgres().sandboxed()
                        ? "in the sandbox"
                        : "at " + postgres.address(),
                    postgres.durable() ? "on" : "OFF",
                    postgres.maxConnections()));
        parts.put(
            "db.qps",
            environment.origins().getOrDefault(Signal.DB_QPS.key(), ReportFormats.UNKNOWN));
      }
      EnvironmentInfo.Client client = environment.client();
      parts.put(
          "Clients",
          "%s, a heap of %s, Java %s on %s%s"
              .formatted(
                  HumanFormat.countOf(client.cores(), "core"),
                  HumanFormat.bytes((double) client.heapBytes()),
                  client.java(),
                  client.system(),
                  client.besideServers() ? ", beside the servers" : ""));
    }
    parts.put("Normal traffic", HumanFormat.rate(view.drill().workload().normalPerSecond()));
    parts.put("lagdrill", view.stored().header().version());
    return parts;
  }

  private static Table pairs(String key, String value, Map<String, String> pairs) {
    Table table = Table.of(key, value);
    pairs.forEach((one, other) -> table.row(one, other));
    return table;
  }
}
