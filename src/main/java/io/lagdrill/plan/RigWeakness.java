package io.lagdrill.plan;

import static java.util.stream.Collectors.joining;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Workload;
import java.util.Arrays;
import java.util.List;

/**
 * A way in which a drill's servers differ from production so much that its figures do not carry
 * over.
 */
public enum RigWeakness {
  FEW_BROKERS,
  SINGLE_REPLICA,
  LEADER_ONLY_ACKS,
  POSTGRES_NOT_DURABLE,
  SHARED_MACHINE;

  private static final int MIN_PRODUCTION_BROKERS = 3;

  /**
   * The facts that decide the weaknesses. The plan and the analysis of a run both supply them.
   *
   * @param fewestReplicas the replication factor of the topic that has the lowest
   * @param sharedMachine whether a server runs on the same machine as lagdrill's clients
   */
  public record Facts(
      int brokers,
      int fewestReplicas,
      Workload workload,
      boolean postgresDurable,
      boolean sharedMachine) {
    public List<RigWeakness> weaknesses() {
      return Arrays.stream(values()).filter(this::has).toList();
    }

    private boolean has(RigWeakness weakness) {
      return switch (weakness) {
        case FEW_BROKERS -> brokers < MIN_PRODUCTION_BROKERS;
        case SINGLE_REPLICA -> fewestReplicas == 1;
        case LEADER_ONLY_ACKS ->
            workload.producer().getOrDefault("acks", "all").strip().equals("1");
        case POSTGRES_NOT_DURABLE -> !postgresDurable;
        case SHARED_MACHINE -> sharedMachine;
      };
    }

    /** Lists the weaknesses in words that can follow "it has". */
    public String describe() {
      return weaknesses().stream()
          .map(weakness ->
              switch (weakness) {
                case FEW_BROKERS -> HumanFormat.countOf(brokers, "broker");
                case SINGLE_REPLICA -> "topics with one replica";
                case LEADER_ONLY_ACKS -> "acks=1";
                case POSTGRES_NOT_DURABLE -> "Postgres with durability off";
                case SHARED_MACHINE -> "clients on the same machine as the servers";
              })
          .collect(joining(", "));
    }
  }
}
