package io.lagdrill.report;

import io.lagdrill.analysis.Facts;
import io.lagdrill.drill.file.DrillFile;
import io.lagdrill.journal.Rig;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Human;
import java.util.LinkedHashMap;
import java.util.Map;

/** The rig and the settings that a run's figures belong to. */
record Setup(Facts facts) {
  void addTo(Page page) {
    page.heading("Rig and settings");
    page.add(pairs("Part", "As found", rig()));
    Rig rig = facts.run().rig();
    page.add(
        pairs("Signal", "Obtained from", rig == null ? Map.of() : rig.origins())
            .foldedBehind("Where each signal came from"));
    page.add(
        pairs("Setting", "Value", DrillFile.flat(facts.drill()))
            .foldedBehind("Every setting, defaults included"));
  }

  Map<String, String> rig() {
    Map<String, String> parts = new LinkedHashMap<>();
    Rig rig = facts.run().rig();
    if (rig != null) {
      Rig.Kafka kafka = rig.kafka();
      parts.put(
          "Kafka",
          "%s %s%s"
              .formatted(
                  Human.many(kafka.brokers(), "broker"),
                  facts.drill().kafka().sandboxed() ? "in the sandbox" : "at " + kafka.bootstrap(),
                  kafka.memoryBytes() == null
                      ? ""
                      : ", " + Human.bytes((double) kafka.memoryBytes()) + " of memory"));
      kafka
          .topics()
          .forEach(
              (name, topic) ->
                  parts.put(
                      "Topic " + name,
                      "%s, %s, messages of %s on average"
                          .formatted(
                              Human.many(topic.leaders().size(), "partition"),
                              Human.many(topic.replication(), "replica"),
                              Human.bytes(facts.drill().workload().sizesOf(name).meanBytes()))));
      Rig.Postgres postgres = rig.postgres();
      if (postgres != null) {
        parts.put(
            "Postgres",
            "%s %s, durability %s, %d connections at most"
                .formatted(
                    postgres.version(),
                    facts.drill().postgres().sandboxed()
                        ? "in the sandbox"
                        : "at " + postgres.address(),
                    postgres.durable() ? "on" : "OFF",
                    postgres.maxConnections()));
        parts.put("db.qps", rig.origins().getOrDefault(Signal.DB_QPS.key(), Words.UNKNOWN));
      }
      Rig.Client client = rig.client();
      parts.put(
          "Clients",
          "%s, a heap of %s, Java %s on %s%s"
              .formatted(
                  Human.many(client.cores(), "core"),
                  Human.bytes((double) client.heapBytes()),
                  client.java(),
                  client.system(),
                  client.besideServers() ? ", beside the servers" : ""));
    }
    parts.put("Normal traffic", Human.rate(facts.drill().workload().normalPerSecond()));
    parts.put("lagdrill", facts.run().header().version());
    return parts;
  }

  private static Table pairs(String key, String value, Map<String, String> pairs) {
    Table table = Table.of(key, value);
    pairs.forEach((one, other) -> table.row(one, other));
    return table;
  }
}
