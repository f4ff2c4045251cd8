package io.lagdrill.report.text;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.plan.Plan;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Formats a {@link Plan} as the text that {@code lagdrill plan} prints. */
public final class PlanTable {
  private PlanTable() {}

  public static String of(Plan plan) {
    StringJoiner lines = new StringJoiner("\n");
    int width =
        Math.max(
            8, plan.phases().stream().mapToInt(phase -> phase.name().length()).max().orElse(0));
    String label = "  %-" + width + "s  ";
    String row = label + "%9s %9s %9s %9s";
    String line = label + "%s";
    lines.add("Plan for " + plan.drill());
    lines.add(row.formatted("phase", "load", "time", "messages", "peak lag"));
    for (Plan.PlannedPhase phase : plan.phases()) {
      lines.add(
          row.formatted(
              phase.name(),
              phase.assumed() ? "max" : HumanFormat.rate(phase.rate()),
              (phase.assumed() || phase.kind().matches("recovery|search") ? "~" : "")
                  + HumanFormat.seconds(phase.seconds()),
              count(phase.messages()),
              count(phase.peakLag())));
    }
    lines.add("");
    lines.add(
        line.formatted(
            "time",
            "about %s; %s if each recovery takes its whole budget"
                .formatted(
                    HumanFormat.seconds(plan.likelySeconds()),
                    HumanFormat.seconds(plan.budgetSeconds()))));
    Plan.Kafka kafka = plan.kafka();
    lines.add(
        line.formatted(
            "kafka",
            "%s messages, %s; on disk %s%s%s"
                .formatted(
                    count(kafka.messages()),
                    bytes(kafka.logicalBytes()),
                    bytes(kafka.diskBytes()),
                    room(kafka.roomBytes()),
                    kafka.brokers() == 1
                        ? ""
                        : ", or %s on each of %d brokers"
                            .formatted(bytes(kafka.diskBytesPerBroker()), kafka.brokers()))));
    lines.add(
        line.formatted(
            "network",
            "at the peak %s into the brokers, and %s out if every group keeps pace"
                .formatted(bandwidth(kafka.networkIn()), bandwidth(kafka.networkOut()))));
    Plan.Postgres postgres = plan.postgres();
    if (postgres != null) {
      lines.add(
          line.formatted(
              "postgres",
              "%s rows; on disk %s%s; %d connections%s"
                  .formatted(
                      count(postgres.rows()),
                      bytes(postgres.diskBytes()),
                      room(postgres.roomBytes()),
                      postgres.connections(),
                      postgres.freeConnections() == null
                          ? ""
                          : " of " + postgres.freeConnections() + " free")));
    }
    Plan.Client client = plan.client();
    lines.add(
        line.formatted(
            "lagdrill",
            "producers %d, consumers %d; a heap of %s, of which the drill's own settings need %s"
                .formatted(
                    client.producers(),
                    client.consumers(),
                    bytes(client.heapBytes()),
                    bytes(Math.max(Bytes.MB, client.bufferBytes())))));
    if (!plan.canaries().isEmpty()) {
      lines.add(line.formatted("canaries", String.join("; ", plan.canaries())));
    }
    plan.mirrors().forEach(mirror -> lines.add(line.formatted("mirror", mirror)));
    plan.warnings().forEach(warning -> lines.add("warning: " + warning));
    plan.refusals().forEach(refusal -> lines.add("refused: " + refusal));
    return lines.toString();
  }

  private static String room(@Nullable Long room) {
    return room == null ? "" : " (room for " + bytes(room) + ")";
  }

  private static String bandwidth(long bytesPerSecond) {
    return "%s/s (%sbit/s)"
        .formatted(
            bytes(bytesPerSecond),
            HumanFormat.count(8.0 * bytesPerSecond).replaceFirst("(?<=\\d)(?=[a-zA-Z]|$)", " "));
  }

  private static String count(long count) {
    return HumanFormat.count((double) count);
  }

  private static String bytes(long bytes) {
    return HumanFormat.bytes((double) bytes);
  }
}
