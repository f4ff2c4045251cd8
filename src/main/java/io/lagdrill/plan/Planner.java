package io.lagdrill.plan;

import static java.util.stream.Collectors.toSet;

import io.lagdrill.clients.KafkaAccess;
import io.lagdrill.clients.PostgresAccess;
import io.lagdrill.clients.Servers;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.probe.Source;
import io.lagdrill.signal.Gauge;
import io.lagdrill.unit.Human;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/** Makes a {@link Plan}. */
public final class Planner {
  private final Drill drill;
  private final double scale;
  private final Instant now;
  private final Findings findings = new Findings();
  private Map<String, Long> kept = Map.of();

  private Planner(Drill drill, double scale, Instant now) {
    this.drill = drill;
    this.scale = scale;
    this.now = now;
  }

  /** The plan, which also says why a source is silent and allows for a {@code --scale} given. */
  public static Plan plan(LoadedDrill loaded, Servers servers, List<Source> sources, Instant now) {
    return plan(loaded, servers, sources, Map.of(), now);
  }

  /** The same, for a drill that starts with so many messages in topics that exist. */
  public static Plan plan(
      LoadedDrill loaded,
      Servers servers,
      List<Source> sources,
      Map<String, Long> kept,
      Instant now) {
    Planner planner = new Planner(loaded.drill(), loaded.origin().scale(), now);
    planner.kept = kept;
    sources.forEach(
        source -> source.problem().ifPresent(problem -> planner.findings.warn("%s", problem)));
    return planner.against(
        servers, sources.stream().flatMap(source -> source.signals().stream()).collect(toSet()));
  }

  /** The plan. Signals that lagdrill's own clients measure need not be among those given. */
  public static Plan plan(
      Drill drill, Servers servers, Set<String> signalsWithSource, Instant now) {
    return new Planner(drill, 1, now).against(servers, signalsWithSource);
  }

  /**
   * The plan of a drill that runs wholly on the sandbox, where that can be had without starting
   * one: because it is refused already, or has nothing to ask of the servers.
   *
   * @param volume where the sandbox would keep its data
   */
  public static Optional<Plan> withoutServers(LoadedDrill loaded, Path volume, Instant now) {
    Drill drill = loaded.drill();
    if (!drill.kafka().sandboxed() || !drill.postgres().sandboxed()) {
      return Optional.empty();
    }
    Plan plan =
        new Planner(drill, loaded.origin().scale(), now)
            .plan(KafkaFacts.ofSandbox(drill), null, volume, signal -> true);
    boolean nothingToAsk =
        Watchers.signalsOf(drill).allMatch(Watchers::ofClients)
            && drill.workload().topics().values().stream()
                .allMatch(topic -> topic.config().isEmpty());
    return nothingToAsk || !plan.refusals().isEmpty() ? Optional.of(plan) : Optional.empty();
  }

  private Plan against(Servers servers, Set<String> signalsWithSource) {
    servers.kafka().ignoredSettings().ifPresent(text -> findings.warn("%s", text));
    if (drill.control() != null) {
      KafkaAccess.of(drill.control())
          .ignoredSettings()
          .ifPresent(text -> findings.warn("control: %s", text));
    }
    KafkaFacts kafka;
    try (Admin admin = servers.kafka().admin()) {
      kafka = KafkaFacts.read(admin);
      if (kept.isEmpty()) {
        Permissions.check(drill, admin, kafka, findings);
      }
    }
    PostgresAccess postgres = drill.writesToDatabase() ? servers.postgres() : null;
    return plan(
        kafka,
        postgres == null ? null : PostgresFacts.read(postgres),
        servers.sandboxDir(),
        signalsWithSource::contains);
  }

  static Plan plan(Drill drill, KafkaFacts kafka, @Nullable PostgresFacts postgres, Instant now) {
    return new Planner(drill, 1, now).plan(kafka, postgres, null, signal -> true);
  }

  private Plan plan(
      KafkaFacts kafka,
      @Nullable PostgresFacts postgres,
      @Nullable Path sandboxVolume,
      Predicate<String> sourced) {
    Itinerary itinerary = new Itinerary(drill, kept, findings);
    double budgetSeconds = itinerary.sum(leg -> Math.max(leg.seconds(), leg.budgetSeconds()));
    Fitness fitness = new Fitness(drill, findings);
    fitness.window(now, budgetSeconds);
    fitness.topics(kafka, itinerary);
    fitness.groups();
    if (postgres != null) {
      fitness.database(postgres);
    }
    fitness.rig(kafka, postgres);
    Watchers.check(drill, itinerary, sourced, findings);
    if (DiskProtection.of(drill, true).needs(drill).contains(Gauge.POSTGRES_WRITTEN.key())
        && !sourced.test(Gauge.POSTGRES_WRITTEN.key())) {
      findings.refuse(
          "the size of the run's tables cannot be read, so nothing would hold a sql sink to"
              + " postgres.disk_budget");
    }
    Storage storage = new Storage(drill, kafka, itinerary, sandboxVolume);
    Plan.Kafka volume = storage.kafka();
    Plan.Client client = ClientNeeds.check(drill, volume, findings);
    storage.check(scale, findings);
    return new Plan(
        drill.name(),
        itinerary.sum(Itinerary.Leg::seconds),
        budgetSeconds,
        itinerary.legs().stream().map(this::leg).toList(),
        volume,
        drill.writesToDatabase()
            ? storage.postgres(
                fitness.connections(),
                postgres == null || postgres.pooled() ? null : postgres.freeConnections())
            : null,
        client,
        findings.refusals(),
        findings.warnings());
  }

  private Plan.Leg leg(Itinerary.Leg leg) {
    if (leg.assumed()
        && !(leg.phase() instanceof Phase.Backlog backlog && backlog.until() != null)) {
      findings.warn(
          "%s runs at max for a set time, so its size is a guess that takes max as %s",
          leg.phase().name(), Human.rate(leg.rate()));
    }
    return new Plan.Leg(
        leg.phase().name(),
        leg.phase().kind().key(),
        leg.rate(),
        leg.assumed(),
        leg.seconds(),
        Math.round(leg.messages()),
        Math.round(leg.peakLag()));
  }
}
