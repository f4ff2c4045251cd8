package io.lagdrill.plan;

import static java.util.stream.Collectors.toSet;

import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Canary;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.infra.Servers;
import io.lagdrill.infra.http.HttpEndpoint;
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

/**
 * Builds a {@link Plan}: it reads the servers' limits, estimates the phases and runs the checks.
 */
public final class Planner {
  private final Drill drill;
  private final double scale;
  private final Instant now;
  private final PlanFindings findings = new PlanFindings();
  private final Map<String, Long> existingMessages;

  private Planner(Drill drill, double scale, Map<String, Long> existingMessages, Instant now) {
    this.existingMessages = existingMessages;
    this.drill = drill;
    this.scale = scale;
    this.now = now;
  }

  /** Plans a drill against its servers, and warns of each signal source that does not answer. */
  public static Plan plan(
      LoadedDrill loaded, Servers servers, List<SignalSource> sources, Instant now) {
    return plan(loaded, servers, sources, Map.of(), now);
  }

  /** Plans a drill whose topics already exist, and hold the given numbers of messages. */
  public static Plan plan(
      LoadedDrill loaded,
      Servers servers,
      List<SignalSource> sources,
      Map<String, Long> existingMessages,
      Instant now) {
    Planner planner = new Planner(loaded.drill(), loaded.origin().scale(), existingMessages, now);
    sources.forEach(
        source -> source.problem().ifPresent(problem -> planner.findings.warn("%s", problem)));
    return planner.planAgainst(
        servers, sources.stream().flatMap(source -> source.signals().stream()).collect(toSet()));
  }

  /** Plans a drill given the signals that have a source, apart from those its clients measure. */
  public static Plan plan(
      Drill drill, Servers servers, Set<String> signalsWithSource, Instant now) {
    return new Planner(drill, 1, Map.of(), now).planAgainst(servers, signalsWithSource);
  }

  /**
   * Plans a drill that runs wholly on the sandbox, without starting the sandbox. The result is
   * empty if the servers must be asked, unless the drill is refused anyway.
   *
   * @param volume where the sandbox would keep its data
   */
  public static Optional<Plan> withoutServers(LoadedDrill loaded, Path volume, Instant now) {
    Drill drill = loaded.drill();
    if (!drill.kafka().sandboxed() || !drill.postgres().sandboxed()) {
      return Optional.empty();
    }
    Plan plan =
        new Planner(drill, loaded.origin().scale(), Map.of(), now)
            .plan(KafkaLimits.ofSandbox(drill), null, volume, signal -> true);
    boolean needsNoServer =
        drill.kafka().registry() == null
            && GuardPreflight.signalsOf(drill)
                .allMatch(signal -> GuardPreflight.measuredByClients(drill, signal))
            && drill.workload().topics().values().stream()
                .allMatch(topic -> topic.config().isEmpty());
    return needsNoServer || !plan.refusals().isEmpty() ? Optional.of(plan) : Optional.empty();
  }

  private Plan planAgainst(Servers servers, Set<String> signalsWithSource) {
    servers.kafka().ignoredSettings().ifPresent(text -> findings.warn("%s", text));
    if (drill.control() != null) {
      KafkaAccess.of(drill.control())
          .ignoredSettings()
          .ifPresent(text -> findings.warn("control: %s", text));
    }
    MessagePreflight.checkRegistry(drill, findings);
    KafkaLimits kafka;
    try (Admin admin = servers.kafka().admin()) {
      kafka = KafkaLimits.read(admin);
      if (existingMessages.isEmpty()) {
        PermissionPreflight.check(drill, admin, kafka, findings);
      }
    }
    PostgresAccess postgres = drill.usesDatabase() ? servers.postgres() : null;
    return plan(
        kafka,
        postgres == null ? null : PostgresLimits.read(postgres),
        servers.sandboxDir(),
        signalsWithSource::contains);
  }

  static Plan plan(Drill drill, KafkaLimits kafka, @Nullable PostgresLimits postgres, Instant now) {
    return new Planner(drill, 1, Map.of(), now).plan(kafka, postgres, null, signal -> true);
  }

  private Plan plan(
      KafkaLimits kafka,
      @Nullable PostgresLimits postgres,
      @Nullable Path sandboxVolume,
      Predicate<String> hasSource) {
    PhaseEstimator estimator = new PhaseEstimator(drill, existingMessages, findings);
    double budgetSeconds = estimator.sum(PhaseEstimator.PhaseEstimate::budgetSeconds);
    ServerPreflight preflight = new ServerPreflight(drill, findings);
    preflight.checkWindow(now, budgetSeconds);
    preflight.checkTopics(kafka, estimator);
    preflight.checkGroups();
    MessagePreflight.checkIds(drill, estimator, findings);
    if (drill.search().isPresent()
        && !(drill.kafka().sandboxed() && drill.postgres().sandboxed())) {
      findings.warn(
          "the search passes each limit on purpose, for a few seconds at a time, and tops the"
              + " backlog up if it runs out; the sums leave top-ups out, and the window and disk"
              + " protection still hold");
    }
    if (postgres != null) {
      preflight.checkDatabase(postgres);
    }
    preflight.checkEnvironment(kafka, postgres);
    GuardPreflight.check(drill, estimator, hasSource, findings);
    if (DiskProtection.of(drill, true)
            .requiredReadings(drill)
            .contains(Gauge.POSTGRES_WRITTEN.key())
        && !hasSource.test(Gauge.POSTGRES_WRITTEN.key())) {
      findings.refuse(
          "the size of the run's tables cannot be read, so postgres.disk_budget cannot be enforced"
              + " for a sql sink or canary");
    }
    DiskPreflight disk = new DiskPreflight(drill, kafka, estimator, sandboxVolume);
    Plan.Kafka kafkaNeeds = disk.kafka();
    Plan.Client client = ClientPreflight.check(drill, kafkaNeeds, findings);
    disk.check(scale, findings);
    return new Plan(
        drill.name(),
        estimator.sum(PhaseEstimator.PhaseEstimate::seconds),
        budgetSeconds,
        estimator.phases().stream().map(this::plannedPhase).toList(),
        kafkaNeeds,
        drill.usesDatabase()
            ? disk.postgres(
                preflight.connections(),
                postgres == null || postgres.pooled() ? null : postgres.freeConnections())
            : null,
        client,
        drill.canaries().keySet().stream().map(this::describeCanary).toList(),
        MirrorPreflight.describe(drill),
        findings.refusals(),
        findings.warnings());
  }

  private String describeCanary(String name) {
    Canary canary = drill.canary(name);
    Secret url = canary.http();
    String target =
        url != null
            ? new HttpEndpoint(url.reveal(), null).hostAndPort()
            : canary.sql() != null ? "Postgres" : "Kafka";
    return "%s sends %s to %s".formatted(name, HumanFormat.rate(canary.perSecond()), target);
  }

  private Plan.PlannedPhase plannedPhase(PhaseEstimator.PhaseEstimate estimate) {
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
        estimate.peakLag());
  }
}
