package io.lagdrill.benchmark;

import com.fasterxml.jackson.databind.JsonNode;

/** Runs each {@link PlantedCause} as it is and with its advice followed, and compares the times. */
final class AdviceBenchmark {
  private static final double MIN_GAIN = 0.2;

  private AdviceBenchmark() {}

  /** Prints a table, and returns whether every cause was named and every piece of advice helped. */
  static boolean run() throws Exception {
    boolean met = true;
    System.out.println("| planted | named | before | after |\n| --- | --- | --- | --- |");
    try (BenchmarkServers servers = new BenchmarkServers()) {
      for (PlantedCause planted : PlantedCause.values()) {
        JsonNode before =
            planted.run(
                servers.bootstrap,
                servers.postgresUrl,
                BenchmarkServers.DIR.resolve(planted + "-before"),
                false);
        JsonNode after =
            planted.run(
                servers.bootstrap,
                servers.postgresUrl,
                BenchmarkServers.DIR.resolve(planted + "-after"),
                true);
        JsonNode limit = before.at("/capacity/overall");
        System.out.printf(
            "| %s | %s | %s | %s |%n",
            before.get("name").asText(), limit.get("cause").asText(), time(before), time(after));
        met &=
            limit.get("cause").asText().matches(planted.cause)
                && limit.get("advice").asText().contains(planted.advice)
                && seconds(after) <= (1 - MIN_GAIN) * seconds(before);
      }
    }
    return met;
  }

  /** A group that never caught up counts with the time that it had. */
  private static double seconds(JsonNode report) {
    return report
        .at("/groups/g/recovery_seconds")
        .asDouble(report.at("/phases/1/seconds").asDouble());
  }

  private static String time(JsonNode report) {
    return (report.at("/groups/g/recovery_seconds").isNull() ? "over " : "")
        + "%.1f s".formatted(seconds(report));
  }
}
