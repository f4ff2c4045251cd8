package io.lagdrill.analysis;

import io.lagdrill.drill.RiskId;
import io.lagdrill.engine.PhaseRecord;
import io.lagdrill.journal.Rig;
import io.lagdrill.signal.Gauge;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Bytes;
import io.lagdrill.unit.Human;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Risks that the drill says less about production than it seems to. */
record RigRisks(Evidence evidence, Facts facts) {
  private static final double MUCH_GC = 0.05;
  private static final double COLD = 0.1;

  RigRisks(Evidence evidence) {
    this(evidence, evidence.facts);
  }

  void look() {
    garbage();
    clientBound();
    Rig rig = facts.run().rig();
    if (rig == null) {
      evidence.lacks(RiskId.WARM_CACHE, "the rig was never read");
      evidence.lacks(RiskId.WEAK_RIG, "the rig was never read");
    } else {
      warmCache(rig);
      weakRig(rig);
    }
  }

  /** One long pause is no pressure, so a quarter of the seconds must show it too. */
  private void garbage() {
    String gc = Signal.CLIENT_GC.key();
    if (!evidence.reads(RiskId.GC_PRESSURE, Signal.CLIENT_GC)) {
      return;
    }
    Rig rig = facts.run().rig();
    for (PhaseRecord phase : facts.phases()) {
      Rows rows = evidence.calm.between(phase.start(), phase.end());
      double share = rows.mean(gc).orElse(0);
      if (share > MUCH_GC && rows.above(gc, MUCH_GC).size() >= Math.max(4, rows.size() / 4)) {
        evidence.raise(
            RiskId.GC_PRESSURE,
            Risk.Severity.MEDIUM,
            "The clients spend their time collecting garbage",
            "collection took %s of the time in %s"
                .formatted(Human.percent(share), facts.phaseOf(phase).name()),
            "Give the clients more heap%s, or lower max.poll.records and the fetch sizes."
                .formatted(
                    rig == null
                        ? ""
                        : " (LAGDRILL_JAVA_OPTS=-Xmx"
                            + (2 * rig.client().heapBytes() / Bytes.GB + 1)
                            + "g)"));
      }
    }
  }

  private void clientBound() {
    String cpu = Signal.CLIENT_CPU.key();
    if (!evidence.reads(RiskId.CLIENT_BOUND, Signal.CLIENT_CPU)) {
      return;
    }
    BiConsumer<Rows, String> raise =
        (rows, when) ->
            evidence.raise(
                RiskId.CLIENT_BOUND,
                Risk.Severity.MEDIUM,
                "lagdrill itself set the pace",
                "it used %s of its machine's processors while %s"
                    .formatted(Human.percent(rows.mean(cpu).orElse(0)), when),
                "Spread the drill over more machines with `workers`, or use a larger one. Until"
                    + " then its rates are the least that the servers can do.");
    for (String group : facts.groups()) {
      evidence
          .model
          .fit(group)
          .filter(fit -> fit.bound() == Bound.CLIENT)
          .ifPresent(fit -> raise.accept(fit.rows(), group + " drained"));
    }
    Rows behind =
        evidence.calm.where(
            row ->
                facts.value(Signal.LOAD_SHORTFALL.key(), row)
                    > 0.05 * facts.value(Signal.LOAD_RATE.key(), row));
    if (behind.size() >= 3 && behind.mean(cpu).orElse(0) >= Fitting.CPU_BOUND) {
      raise.accept(behind, "the load fell short");
    }
  }

  private void warmCache(Rig rig) {
    Recovery slowest = facts.slowest().orElse(null);
    long sent = facts.total().load().acknowledged().messages();
    if (slowest == null || sent == 0) {
      evidence.lacks(RiskId.WARM_CACHE, "no recovery to judge by");
      return;
    }
    Rows rows = facts.recovering(slowest.group());
    int replicas =
        rig.kafka().topics().values().stream()
            .mapToInt(Rig.TopicFacts::replication)
            .max()
            .orElse(1);
    double written =
        facts
            .rows()
            .max(Gauge.KAFKA_WRITTEN.key())
            .orElse((double) facts.total().load().acknowledged().bytes() * replicas);
    double held = written / sent * slowest.record().peakLag() / rig.kafka().brokers();
    double served =
        held
            / replicas
            * Math.min(
                1,
                rows.sum(Signal.DRAIN_RATE.key(slowest.group())) / Math.max(1, slowest.startLag()));
    Long memory = rig.kafka().memoryBytes();
    String seen = null;
    boolean read = rows.max(Signal.BROKER_DISK_READ.key()).isPresent();
    if (read && rows.sum(Signal.BROKER_DISK_READ.key()) < COLD * served) {
      seen =
          "a broker served about %s of backlog and read %s from its disk"
              .formatted(Human.bytes(served), Human.bytes(rows.sum(Signal.BROKER_DISK_READ.key())));
    } else if (memory != null && held < memory / 2.0 && (!read || rig.client().besideServers())) {
      // On a shared machine the disk's reads may be anybody's.
      seen =
          "a broker held %s of backlog, which fits in its %s of memory"
              .formatted(Human.bytes(held), Human.bytes((double) memory));
    } else if (!read) {
      evidence.lacks(RiskId.WARM_CACHE, "no reading of broker.disk_read");
    }
    if (seen != null) {
      String larger =
          memory == null
              ? ""
              : ": about "
                  + Human.count(1.5 * memory / held * slowest.record().peakLag())
                  + " messages here";
      evidence.raise(
          RiskId.WARM_CACHE,
          Risk.Severity.MEDIUM,
          "The backlog was read from memory",
          seen,
          "A long outage is read from disk, which is slower. Drill a backlog larger than the"
              + " brokers' memory"
              + larger
              + ".");
    }
  }

  private void weakRig(Rig rig) {
    List<String> weaknesses = new ArrayList<>();
    if (rig.kafka().brokers() < 3) {
      weaknesses.add(Human.many(rig.kafka().brokers(), "broker"));
    }
    if (rig.kafka().topics().values().stream().anyMatch(topic -> topic.replication() == 1)) {
      weaknesses.add("topics with one replica");
    }
    String acks = facts.drill().workload().producer().getOrDefault("acks", "all").strip();
    if (acks.equals("0") || acks.equals("1")) {
      weaknesses.add("acks=" + acks);
    }
    if (rig.postgres() != null && !rig.postgres().durable()) {
      weaknesses.add("Postgres with durability off");
    }
    if (rig.client().besideServers()) {
      weaknesses.add("clients on the same machine as the servers");
    }
    if (!weaknesses.isEmpty()) {
      evidence.raise(
          RiskId.WEAK_RIG,
          Risk.Severity.MEDIUM,
          "This rig does not stand for production",
          "it has " + String.join(", ", weaknesses),
          "Before planning from these figures, drill on 3 or more brokers of at least half"
              + " production's size, with 3 replicas, acks=all, a durable Postgres, and the clients"
              + " on other machines.");
    }
  }
}
