package io.lagdrill.drill;

import static java.util.Objects.requireNonNull;

import io.lagdrill.drill.Setting.Smoke;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
    @Setting("What is produced.") Workload workload,
    @Setting("The consumer groups, by name.") Map<String, Group> groups,
    @Setting("The circuit breaker in front of each group's sink.") BreakerSpec breaker,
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

  public int partitionsOf(String group) {
    return topicsOf(group).stream().mapToInt(topic -> workload.topic(topic).partitions()).sum();
  }

  /** Returns the share of all messages that a group reads, given each topic's share. */
  public double shareOf(String group, Map<String, Double> shares) {
    return topicsOf(group).stream().mapToDouble(topic -> shares.getOrDefault(topic, 0.0)).sum();
  }

  public boolean hasGuard(Guard.Action action) {
    return guards.stream().anyMatch(guard -> guard.then() == action);
  }

  /** Returns whether any group needs Postgres. */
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
        workload,
        groups,
        breaker,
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
