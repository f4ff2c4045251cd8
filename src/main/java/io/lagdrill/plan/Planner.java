package io.lagdrill.plan;

import static java.util.stream.Collectors.toSet;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.postgres.PostgresLimits;
import io.lagdrill.runtime.probe.SignalSource;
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
  private final PlanFindings findings = new PlanFindings();
  private Map<String, Long> kept = Map.of();

  private Planner(Drill drill, double scale, Instant now) {
    this.drill = drill;
    this.scale = scale;
    this.now = now;
  }

  /** The plan, which also says why a source is silent and allows for a {@code --scale} given. */
  public static Plan plan(
      LoadedDrill loaded, Servers servers, List<SignalSource> sources, Instant now) {
    return plan(loaded, servers, sources, Map.of(), now);
  }

  /** The same, for a drill that starts with so many messages in topics that exist. */
  public static Plan plan(
      LoadedDrill loaded,
      Servers servers,
      List<SignalSource> sources,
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
            .plan(KafkaLimits.ofSandbox(drill), null, volume, signal -> true);
    boolean nothingToAsk =
        GuardPreflight.signalsOf(drill).allMatch(GuardPreflight::ofClients)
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
    KafkaLimits kafka;
    try (Admin admin = servers.kafka().admin()) {
      kafka = KafkaLimits.read(admin);
      if (kept.isEmpty()) {
        PermissionPreflight.check(drill, admin, kafka, findings);
      }
    }
    PostgresAccess postgres = drill.writesToDatabase() ? servers.postgres() : null;
    return plan(
        kafka,
        postgres == null ? null : PostgresLimits.read(postgres),
        servers.sandboxDir(),
        signalsWithSource::contains);
  }

  static Plan plan(Drill drill, KafkaLimits kafka, @Nullable PostgresLimits postgres, Instant now) {
    return new Planner(drill, 1, now).plan(kafka, postgres, null, signal -> true);
  }

  private Plan plan(
      KafkaLimits kafka,
      @Nullable PostgresLimits postgres,
      @Nullable Path sandboxVolume,
      Predicate<String> sourced) {
    PhaseEstimator estimator = new PhaseEstimator(drill, kept, findings);
    double budgetSeconds =
        estimator.sum(estimate -> Math.max(estimate.seconds(), estimate.budgetSeconds()));
    ServerPreflight preflight = new ServerPreflight(drill, findings);
    preflight.window(now, budgetSeconds);
    preflight.topics(kafka, estimator);
    preflight.groups();
    if (postgres != null) {
      preflight.database(postgres);
    }
    preflight.rig(kafka, postgres);
    GuardPreflight.check(drill, estimator, sourced, findings);
    if (DiskProtection.of(drill, true).needs(drill).contains(Gauge.POSTGRES_WRITTEN.key())
        && !sourced.test(Gauge.POSTGRES_WRITTEN.key())) {
      findings.refuse(
          "the size of the run's tables cannot be read, so nothing would hold a sql sink to"
              + " postgres.disk_budget");
    }
    DiskPreflight disk = new DiskPreflight(drill, kafka, estimator, sandboxVolume);
    Plan.Kafka volume = disk.kafka();
    Plan.Client client = ClientPreflight.check(drill, volume, findings);
    disk.check(scale, findings);
    return new Plan(
        drill.name(),
        estimator.sum(PhaseEstimator.PhaseEstimate::seconds),
        budgetSeconds,
        estimator.phases().stream().map(this::leg).toList(),
        volume,
        drill.writesToDatabase()
            ? disk.postgres(
                preflight.connections(),
                postgres == null || postgres.pooled() ? null : postgres.freeConnections())
            : null,
        client,
        findings.refusals(),
        findings.warnings());
  }

  private Plan.PlannedPhase leg(PhaseEstimator.PhaseEstimate estimate) {
    if (estimate.assumed()
        && !(estimate.phase() instanceof Phase.Backlog backlog && backlog.until() != null)) {
      findings.warn(
          "%s runs at max for a set time, so its size is a guess that takes max as %s",
          estimate.phase().name(), HumanFormat.rate(estimate.rate()));
    }
    return new Plan.PlannedPhase(
        estimate.phase().name(),
        estimate.phase().kind().key(),
        estimate.rate(),
        estimate.assumed(),
        estimate.seconds(),
        Math.round(estimate.messages()),
        Math.round(estimate.peakLag()));
  }
}
