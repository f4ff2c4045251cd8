package io.lagdrill.drill;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.unit.Seconds;
import io.lagdrill.drill.Setting.Smoke;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A validated drill file. Maps keep the order of the file. */
public record Drill(
    @Setting("Names the report and the run directory.") String name,
    @Setting(
            smoke = Smoke.EXTERNAL,
            changeableOnResume = true,
            value = "The cluster. Left out, the sandbox's.")
        KafkaSpec kafka,
    @Setting(
            smoke = Smoke.EXTERNAL,
            changeableOnResume = true,
            value = "The database. Left out, the sandbox's.")
        PostgresSpec postgres,
    @Setting("The servers that lagdrill starts itself.") SandboxSpec sandbox,
    @Setting(smoke = Smoke.EXTERNAL, changeableOnResume = true, value = "Where signals come from.")
        MetricsSpec metrics,
    @Setting(
            smoke = Smoke.EXTERNAL,
            changeableOnResume = true,
            value = "The cluster that mirrored topics are read from.")
        @Nullable MirrorSpec mirror,
    @Setting("What is produced.") Workload workload,
    @Setting("The consumer groups, by name.") Map<String, Group> groups,
    @Setting("The circuit breaker in front of each group's sink.") BreakerSpec breaker,
    @Setting("Small, steady workloads that stand for the servers' other users, by name.")
        Map<String, Canary> canaries,
    @Setting("What happens, in order.") List<Phase> phases,
    @Setting(changeableOnResume = true, value = "Watermarks that throttle or abort.")
        List<Guard> guards,
    @Setting("What must hold for a pass.") List<Expectation> expect,
    @Setting("What is broken on purpose.") List<Fault> faults,
    @Setting(
            smoke = Smoke.EXTERNAL,
            changeableOnResume = true,
            value = "The change freeze that the drill must stay inside.")
        @Nullable ChangeWindow window,
    @Setting(
            smoke = Smoke.EXTERNAL,
            changeableOnResume = true,
            key = "notify",
            value = "A webhook URL for phase changes, guards and the verdict.")
        @Nullable Secret webhook,
    @Setting("The question that the capacity figures answer.") ForecastSpec forecast,
    @Setting(
            smoke = Smoke.EXTERNAL,
            value =
                "Names the topics PREFIX + name, so that an application can be set to them in"
                    + " advance.")
        @Nullable String topicPrefix,
    @Setting(
            smoke = Smoke.EXTERNAL,
            max = "1000",
            defaultValue = "0",
            value =
                "Worker processes that do the load and the drain; with 0, `run` does them itself.")
        int workers,
    @Setting(
            smoke = Smoke.EXTERNAL,
            changeableOnResume = true,
            value = "The cluster that carries orders to the workers. Left out, the drill's own.")
        @Nullable ControlSpec control) {

  public Group group(String name) {
    return requireNonNull(groups.get(name), name);
  }

  /** Returns the topics that a group reads. */
  public List<String> topicsOf(String group) {
    List<String> named = group(group).topics();
    return named.isEmpty() ? workload.topicNames() : named;
  }

  /** Returns a topic's replication factor on a cluster with the given number of brokers. */
  public int replicationOf(String topic, int brokers) {
    return Objects.requireNonNullElse(
        workload.topic(topic).replication(),
        Objects.requireNonNullElse(kafka.replication(), Math.min(3, brokers)));
  }

  /** Returns the replication factor of the canaries' topics, which is that of the first topic. */
  public int canaryReplication(int brokers) {
    return replicationOf(workload.topicNames().getFirst(), brokers);
  }

  public int partitionsOf(String group) {
    return topicsOf(group).stream().mapToInt(topic -> workload.topic(topic).partitions()).sum();
  }

  /** Returns the share of all messages that a group reads, given each topic's share. */
  public double shareOf(String group, Map<String, Double> shares) {
    return topicsOf(group).stream().mapToDouble(topic -> shares.getOrDefault(topic, 0.0)).sum();
  }

  /** Returns whether a backlog leaves a group at full speed while it holds another one back. */
  public boolean keepsUp(Phase.Backlog backlog, String group) {
    Predicate<String> unlimited =
        name -> backlog.consumers().of(name).equals(Phase.Consumers.UNLIMITED);
    return !backlog.consumers().named().isEmpty()
        && unlimited.test(group)
        && !group.equals(backlog.group())
        && !groups.keySet().stream().allMatch(unlimited);
  }

  /** Returns the search for a safe rate, which is the last phase of a drill that has one. */
  public Optional<Phase.Search> search() {
    return !phases.isEmpty() && phases.getLast() instanceof Phase.Search search
        ? Optional.of(search)
        : Optional.empty();
  }

  public boolean hasGuard(Guard.Action action) {
    return guards.stream().anyMatch(guard -> guard.then() == action);
  }

  public Canary canary(String name) {
    return requireNonNull(canaries.get(name), name);
  }

  /** Returns the canary whose latency a signal is, if there is one. */
  public Optional<Canary> canaryOf(String signal) {
    return canaries.keySet().stream()
        .filter(name -> Canary.signal(name).equals(signal))
        .findFirst()
        .map(this::canary);
  }

  /** Returns whether the run has a schema in Postgres, for a group or for a canary. */
  public boolean usesDatabase() {
    return writesToDatabase() || hasSqlCanary();
  }

  public boolean hasSqlCanary() {
    return canaries.values().stream().anyMatch(canary -> canary.sql() != null);
  }

  /** Returns the phases before the first backlog or recovery, in which nobody should be harmed. */
  public List<Phase> quietPhases() {
    return phases.stream()
        .takeWhile(phase -> phase instanceof Phase.Warmup || phase instanceof Phase.Steady)
        .toList();
  }

  /**
   * Returns the seconds for which the canaries run alone, because the quiet phases are too short.
   */
  public double idleBaselineSeconds() {
    double quiet =
        quietPhases().stream()
            .mapToDouble(phase -> Seconds.of(requireNonNull(phase.length())))
            .sum();
    return canaries.isEmpty() || quiet >= Canary.BASELINE_SECONDS ? 0 : Canary.BASELINE_SECONDS;
  }

  /** Returns whether any group writes to Postgres. */
  public boolean writesToDatabase() {
    return groups.values().stream().anyMatch(Group::writesToDatabase);
  }

  /** Returns the same drill with other phases and guards. */
  public Drill with(List<Phase> otherPhases, List<Guard> otherGuards) {
    return new Drill(
        name,
        kafka,
        postgres,
        sandbox,
        metrics,
        mirror,
        workload,
        groups,
        breaker,
        canaries,
        otherPhases,
        otherGuards,
        expect,
        faults,
        window,
        webhook,
        forecast,
        topicPrefix,
        workers,
        control);
  }
}
